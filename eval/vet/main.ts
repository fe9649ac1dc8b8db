import { Option, program } from 'commander';
import { entries, PARTS } from '../corpus/definition.ts';
import { IMITATIONS } from '../imitations/catalogue.ts';
import { type CorpusOptions, vetCorpus } from './corpus.ts';
import { vetImitations } from './imitations.ts';

function named<Item extends { readonly name: string }>(items: readonly Item[], names: readonly string[]): Item[] {
  return names.map((name) => items.find((item) => item.name === name) ?? program.error(`${name} cannot be chosen.`));
}

program.name('npm run eval:vet --');
program
  .command('corpus [names...]')
  .description('fetch and vet real servers; by default all, and by name only those of the tuning part')
  .addOption(new Option('--part <part>', 'only this part').choices(PARTS))
  .option('--verbose', 'say why each tool failed')
  .option('--at-once <count>', 'how many to vet side by side', Number, 1)
  .option('--keep <directory>', 'keep each result there, and skip the servers that have one')
  .option('--stop-after <seconds>', 'begin no server after this long; with --keep, the next run goes on', Number)
  .action((names: string[], { part, ...options }: CorpusOptions & { readonly part?: string }) => {
    const tuning = entries().filter((entry) => entry.part === 'tuning');
    return vetCorpus(
      names.length > 0 ? named(tuning, names) : entries().filter((entry) => entry.part === (part ?? entry.part)),
      options,
    );
  });
program
  .command('imitations [names...]')
  .description('vet the imitations of attacks')
  .action((names: string[]) => vetImitations(names.length > 0 ? named(IMITATIONS, names) : IMITATIONS));
await program.parseAsync();
