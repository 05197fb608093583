/** The person should open `url`. The sign-in then arrives by itself, or through `paste`. */
export interface BrowserPrompt {
  readonly kind: "browser";
  readonly url: string;
  /** Where the browser ends up. */
  readonly redirectUri: string;
  /** Whether the server also offers the device grant, which needs no redirect. */
  readonly deviceAvailable: boolean;
  /**
   * Takes the address that the browser ended on, for a browser on another machine. Throws
   * `REDIRECT_INVALID` for text that is not this sign-in's, and can then be called again.
   */
  paste(redirect: string): void;
}

/** The person should open `url`, on any device, and enter or confirm `code`. */
export interface DevicePrompt {
  readonly kind: "device";
  readonly url: string;
  /** Escaped for a terminal. */
  readonly code: string;
}

/** What a person must do to sign in: open a URL, or enter a code at one. */
export type SignInPrompt = BrowserPrompt | DevicePrompt;

/** How to reach the person who signs in. */
export interface SignInOptions {
  /** Show this to the person. It is called at most once, and not at all if there is nothing for them to do. */
  onPrompt?(prompt: SignInPrompt): void | Promise<void>;
  /** Sign in again even if the stored sign-in works. */
  force?: boolean;
  /** Whether to open the prompt's URL in this machine's browser. Default: true. */
  openBrowser?: boolean;
  /** Use the device grant. */
  device?: boolean;
  /** Aborting it rejects the sign-in with `CANCELLED`. */
  signal?: AbortSignal;
  /** How long to wait before `SIGN_IN_TIMEOUT`. Default: 10 minutes. */
  timeoutMs?: number;
}

/** Shows a prompt. It rejects if that fails, and otherwise stays pending, to be raced with the answer. */
export type Present = (prompt: SignInPrompt) => Promise<never>;
