// Certificates and proxies, all on loopback.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { join } from "node:path";
import { generate } from "selfsigned";
import { scratch, write } from "./system.mjs";

/** A reserved name, which only the proxies here know. */
export const FAR_HOST = "model.test";

const NAMES = {
  name: "subjectAltName",
  altNames: [
    { type: 7, ip: "127.0.0.1" },
    { type: 2, value: FAR_HOST },
  ],
};

/** `key` and `cert`. It is for 127.0.0.1 and `FAR_HOST`, and self-signed unless `ca` is given. */
export async function certificate({ isAuthority = false, names = NAMES, ...rest } = {}) {
  const subject = [{ name: "commonName", value: rest.ca ? "Test server" : "Test CA" }];
  const extensions = [{ name: "basicConstraints", cA: isAuthority }, names];
  const made = await generate(subject, { keyType: "ec", algorithm: "sha256", extensions, ...rest });
  return { key: made.private, cert: made.cert };
}

export const pemFile = (t, { cert }) => write(join(scratch(t), "trusted.pem"), cert);

/** A certificate from a private authority, and the environment that trusts it. */
export async function privateTls(t) {
  const ca = await certificate({ isAuthority: true });
  return { tls: await certificate({ ca }), env: { NODE_EXTRA_CA_CERTS: pemFile(t, ca) } };
}

/** Joins `client` to `origin`, whatever it asked for. */
function tunnel(client, origin) {
  const upstream = net.connect(new URL(origin).port, "127.0.0.1");
  client.on("error", () => upstream.destroy()).pipe(upstream);
  upstream.on("error", () => client.destroy()).pipe(client);
}

async function listen(t, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** Tunnels to `origin` and nowhere else. `hosts` lists what it was asked for. */
export async function startHttpProxy(t, origin) {
  const hosts = [];
  const server = http.createServer((request, response) => {
    hosts.push(request.headers.host);
    response.writeHead(403).end();
  });
  server.on("connect", (request, client) => {
    hosts.push(request.url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    tunnel(client, origin);
  });
  return { hosts, url: `http://${await listen(t, server)}` };
}

/** The same in SOCKS 5, with no login. */
export async function startSocksProxy(t, origin) {
  const hosts = [];
  const server = net.createServer(async (client) => {
    await once(client, "data");
    client.write(Buffer.of(5, 0));
    const [request] = await once(client, "data");
    const isName = request[3] === 3;
    hosts.push(isName ? request.subarray(5, -2).toString() : request.subarray(4, -2).join("."));
    client.write(Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0));
    tunnel(client, origin);
  });
  return { hosts, address: await listen(t, server) };
}
