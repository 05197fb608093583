import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { hasPrograms, sandbox } from "@mcpyard/testing";
import { expect, onTestFinished, test } from "vitest";

const CREDENTIALS = "~/.local/state/mcpyard/credentials.json";

/** A bus of the test's own, which starts nothing by itself, with GNOME Keyring unlocked on it. */
async function secretService(box) {
  function start(command, args, env) {
    const child = spawn(command, args, { env, stdio: ["pipe", "pipe", "ignore"] });
    const stop = () => child.kill("SIGKILL") && once(child, "exit");
    onTestFinished(stop);
    return Object.assign(child, { stop });
  }
  const config = box.write(
    "~/bus.conf",
    `<busconfig><type>session</type><listen>unix:path=${box.root}/bus</listen><policy context="default">
      <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`,
  );
  const bus = start("dbus-daemon", [`--config-file=${config}`, "--print-address", "--nofork"], box.env);
  const [address] = await once(createInterface(bus.stdout), "line");
  const env = {
    ...box.env,
    DBUS_SESSION_BUS_ADDRESS: address,
    XDG_RUNTIME_DIR: box.root,
    MCPYARD_CREDENTIAL_STORE: "",
  };
  const tool = (args, input) =>
    execFileSync("secret-tool", args, { env, input, encoding: "utf8", stdio: "pipe" });
  async function login() {
    const keyring = start("gnome-keyring-daemon", ["--foreground", "--unlock", "--components=secrets"], env);
    keyring.stdin.end("password");
    await expect.poll(() => tool(["store", "--label=probe", "probe", "1"], "x")).toBe("");
    return keyring;
  }
  return { env, login, held: () => tool(["search", "--all", "service", "mcpyard"]) };
}

test.runIf(hasPrograms("dbus-daemon", "gnome-keyring-daemon", "secret-tool"))(
  "a secret lives in a real Secret Service, outlives a logout, reaches its server and is removed",
  async () => {
    const box = sandbox();
    const { env, login, held } = await secretService(box);
    const keyring = await login();
    const value = "CANARY é\nsecond line";
    expect(await box.run(["secret", "set", "SHOP_KEY"], { env, input: value })).toMatchObject({ code: 0 });
    expect(held()).toContain(value);
    expect(box.exists(CREDENTIALS)).toBe(false);

    await keyring.stop();
    await login();
    const witness = { command: "sh", args: ["-c", 'printf %s "$KEY" > ~/got'], env: { KEY: "${SHOP_KEY}" } };
    box.write(box.userConfig, { mcpServers: { witness } });
    await box.run(["tools", "witness"], { env });
    expect(box.read("~/got")).toBe(value);

    // As over SSH, where the value cannot be reached.
    expect((await box.run(["tools", "witness"])).stderr).toContain("keychain");
    expect(await box.run(["secret", "remove", "SHOP_KEY"])).toMatchObject({
      stderr: expect.stringContaining("keychain"),
    });

    expect(held()).toContain("CANARY");
    expect(await box.run(["secret", "remove", "SHOP_KEY"], { env })).toMatchObject({ code: 0 });
    expect(held()).not.toContain("CANARY");
  },
);
