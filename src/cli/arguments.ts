import { InvalidArgumentError } from 'commander';

export function usd(text: string): number {
  const amount = Number(text.replace(/^\$/, ''));
  if (text.trim() !== '' && amount >= 0 && amount < Infinity) return amount;
  throw new InvalidArgumentError('It is an amount in USD, such as 2.50.');
}

export function wholeNumber(text: string): number {
  if (/^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= 1_000_000) return Number(text);
  throw new InvalidArgumentError(`"${text}" is no whole number from 1 to 1000000.`);
}

export function wholeNumbers(text: string): number[] {
  return text.split(',').map(wholeNumber);
}
