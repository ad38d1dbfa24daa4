import { InvalidArgumentError } from 'commander';

export function usd(text: string): number {
  const amount = Number(text.replace(/^\$/, ''));
  if (text.trim() !== '' && amount >= 0 && amount < Infinity) return amount;
  throw new InvalidArgumentError('It is an amount in USD, such as 2.50.');
}
