import { expect, test } from 'vitest';
import { Gate } from '../../src/session/gate.ts';

test('a relayed message waits for the records that one batch had no room for, and for no later ones', async () => {
  const intake = { position: 0, fate: {}, tracker: { conversation: { awaitsListing: false } } };
  const supervisor = { pass: () => {}, leftOver: () => 500 };
  const gate = new Gate({ intake, supervisor, launch: { patienceMs: 1000 } });
  const verdict = gate.next();
  const afterJudging = (position) => {
    intake.position = position;
    gate.pass();
    return Promise.race([verdict, 'held']);
  };
  expect([await afterJudging(1000), await afterJudging(1499), await afterJudging(1500)]).toEqual([
    'held',
    'held',
    null,
  ]);
});
