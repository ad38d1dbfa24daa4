import type { Problem } from '../../core/support/errors.js';
import { VERSION } from '../../core/support/version.js';
import type { Endpoint } from './endpoint.js';

/** What every remote candidate tells the report. A URL's path is left out: it may name an account. */
export function disclose({ model }: { model: string }, endpoint: Endpoint): Record<string, string> {
  return {
    model_asked: model,
    endpoint: new URL(endpoint.url).host,
    client: `prereg-eval ${VERSION}`,
  };
}

export const isMovingAlias = (model: string): boolean => /[-:@](latest|preview)$/.test(model);

/** For `CandidateKind.check`: a lock cannot hold a name that the provider points elsewhere. */
export function aliasWarnings({ model }: { model: string }): Problem[] {
  if (!isMovingAlias(model)) return [];
  return [
    {
      message: `"${model}" is an alias that moves, so a later run may measure another model`,
      hint: 'Name a version.',
      path: ['model'],
      warning: true,
    },
  ];
}
