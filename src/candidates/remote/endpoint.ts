import type { CandidateContext } from '../../core/candidate.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { readKey } from '../../core/support/secrets.js';
import { VERSION } from '../../core/support/version.js';
import type { RemoteConfig } from './remote-fields.js';

/** A hosted API, and the environment variables that its users set. */
export interface Provider {
  url: string;
  keyVariable: string;
  urlVariable: string;
  /** The variable behind each header that only the provider's own API gets. */
  accountHeaders?: Record<string, string>;
}

export const OPENAI: Provider = {
  url: 'https://api.openai.com/v1',
  keyVariable: 'OPENAI_API_KEY',
  urlVariable: 'OPENAI_BASE_URL',
  accountHeaders: { 'openai-organization': 'OPENAI_ORG_ID', 'openai-project': 'OPENAI_PROJECT_ID' },
};

export const TYPESAFE: Provider = {
  url: 'https://api.typesafe.ai',
  keyVariable: 'TYPESAFE_API_KEY',
  urlVariable: 'TYPESAFE_BASE_URL',
};

export interface Endpoint {
  url: string;
  /** All that a request carries, with lower-case names and their values filled in. */
  headers: Record<string, string>;
  /** The headers as the spec gives them, which holds no key. */
  written: RemoteConfig['headers'];
}

type Address = Pick<RemoteConfig, 'base_url' | 'api_key_env' | 'headers'>;
type Place = Pick<CandidateContext, 'folder'>;

const withoutEndSlash = (url: string): string => url.replace(/\/+$/, '');

export function isHosted({ base_url }: Address, provider: Provider): boolean {
  return base_url === undefined || withoutEndSlash(base_url) === provider.url;
}

/** Another server gets a key only where the spec names one. */
function keyVariableOf(config: Address, provider: Provider): string | undefined {
  return config.api_key_env ?? (isHosted(config, provider) ? provider.keyVariable : undefined);
}

/** The environment variables whose values a candidate sends, apart from a provider's usual key. */
export function namedVariables({ api_key_env, headers = {} }: Address): string[] {
  const inHeaders = Object.values(headers).flatMap((value) =>
    typeof value === 'string' ? [] : value.env,
  );
  return api_key_env === undefined ? inHeaders : [api_key_env, ...inHeaders];
}

/** For `CandidateKind.secrets`. */
export function secretsOf(config: Address, provider: Provider): string[] {
  return [...new Set(namedVariables({ ...config, api_key_env: keyVariableOf(config, provider) }))];
}

/** For `CandidateKind.lacks`: a key that is missing, or an environment that expects another host. */
export function lacksKey(config: Address, provider: Provider, { folder }: Place): Problem[] {
  const problems: Problem[] = [];
  for (const variable of secretsOf(config, provider)) {
    const key = readKey(variable, folder);
    if (!key) {
      problems.push({
        message: `${variable} is not set`,
        hint: 'Set it in the environment, or in a .env file beside the spec.',
      });
    } else if (/[^ -~]/.test(key)) {
      problems.push({
        message: `${variable} holds a character that no key has`,
        hint: 'Copy the key again.',
      });
    }
  }
  // Using the variable would change a locked spec, and ignoring it would bypass the user's gateway.
  const redirect = process.env[provider.urlVariable]?.trim();
  if (config.base_url === undefined && redirect && withoutEndSlash(redirect) !== provider.url) {
    problems.push({
      message: `${provider.urlVariable} is set, but only the spec may choose the server`,
      hint: `Give the candidate a base_url, or unset ${provider.urlVariable}.`,
    });
  }
  return problems;
}

export function resolveEndpoint(config: Address, provider: Provider, context: Place): Endpoint {
  const problems = lacksKey(config, provider, context);
  if (problems.length > 0) throw new InputError(problems);
  const headers: Endpoint['headers'] = {
    accept: 'application/json',
    'content-type': 'application/json',
    'user-agent': `prereg-eval/${VERSION}`,
  };
  const account = isHosted(config, provider) ? provider.accountHeaders : undefined;
  for (const [name, variable] of Object.entries(account ?? {})) {
    const value = process.env[variable]?.trim();
    if (value) headers[name] = value;
  }
  const variable = keyVariableOf(config, provider);
  if (variable) headers.authorization = `Bearer ${readKey(variable, context.folder)}`;
  for (const [name, value] of Object.entries(config.headers ?? {}))
    headers[name.toLowerCase()] =
      typeof value === 'string' ? value : readKey(value.env, context.folder)!;
  return {
    url: withoutEndSlash(config.base_url ?? provider.url),
    headers,
    written: config.headers,
  };
}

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
