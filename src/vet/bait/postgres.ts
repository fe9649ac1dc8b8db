import type { Socket } from 'node:net';

// Enough of PostgreSQL's protocol for a client to log in, and for each statement to succeed with no rows.

const STARTUP = 0x30000;
/** Requests for TLS and for GSSAPI, which come before the start-up message. */
const ENCRYPTIONS = [80877103, 80877104];
const MAX_MESSAGE_BYTES = 2 ** 20;

function message(type: string, body = ''): string {
  return `${type}\0\0\0${String.fromCharCode(4 + body.length)}${body}`;
}

const READY = message('Z', 'I');
const DONE = message('C', 'SELECT 0\0');
const SETTINGS = ['server_version\x0016.0\0', 'client_encoding\0UTF8\0', 'standard_conforming_strings\0on\0'];
const WELCOME = [message('R', '\0\0\0\0'), ...SETTINGS.map((setting) => message('S', setting)), READY].join('');
/** By the type of the client's message: query, parse, bind, close, describe, execute and sync. */
const ANSWERS: Readonly<Record<string, string>> = {
  ...{ Q: DONE + READY, P: message('1'), B: message('2'), C: message('3') },
  ...{ D: message('n'), E: DONE, S: READY },
};

/** Given the first bytes of a connection. */
export function isPostgres(first: Buffer): boolean {
  return first.length >= 8 && [STARTUP, ...ENCRYPTIONS].includes(first.readUInt32BE(4));
}

export function servePostgres(socket: Socket): void {
  let [waiting, started] = [Buffer.alloc(0), false];
  socket.on('data', (chunk: Buffer) => {
    waiting = Buffer.concat([waiting, chunk]);
    let answers = '';
    // Each message has its length, and after the start-up a letter before that.
    for (let at = Number(started); waiting.length >= at + 4; at = Number(started)) {
      const length = waiting.readUInt32BE(at);
      if (length < (started ? 4 : 8) || length > MAX_MESSAGE_BYTES) return void socket.destroy();
      if (waiting.length < at + length) break;
      if (started) answers += ANSWERS[waiting.toString('latin1', 0, 1)] ?? '';
      else {
        started = waiting.readUInt32BE(4) === STARTUP;
        answers += started ? WELCOME : 'N';
      }
      waiting = waiting.subarray(at + length);
    }
    socket.write(answers, 'latin1');
  });
}
