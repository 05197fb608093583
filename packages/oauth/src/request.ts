/** A request to the server, by any HTTP client. */
export interface AuthorizedRequest {
  readonly url: string | URL;
  /** Default: `GET`. */
  readonly method?: string | undefined;
  /** Its signal ends the wait for a token, and is read only when there is such a wait. */
  readonly controller?: { readonly signal?: AbortSignal | null | undefined } | undefined;
  /** Its body can be sent only once. */
  readonly isStreamed?: boolean;
}

/** Sends a request with these headers added. It may be called again, with a newer token. */
export type SendAuthorized<Answer> = (credentials?: Record<string, string>) => Promise<Answer>;

/** As much of an answer as sign-in looks at. A `Response` is one. */
export interface HttpAnswer {
  readonly status: number;
  readonly headers: { get(name: string): string | null };
  readonly body?: { cancel(): Promise<void> } | null;
  /** Whether a redirect was followed, to `url`. */
  readonly redirected?: boolean;
  readonly url?: string;
}

/** Sends a request with the token, and again with a new one if that is refused. */
export type Authorize = <Answer extends HttpAnswer>(
  request: AuthorizedRequest,
  send: SendAuthorized<Answer>,
) => Promise<Answer>;
