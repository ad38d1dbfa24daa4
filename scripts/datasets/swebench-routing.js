import { readFile } from 'node:fs/promises';
import { Masker, truncate } from '../../dist/core/masking/masker.js';
import { compareText } from '../../dist/core/support/json.js';

/** Two leaderboard submissions with the same tools and prompt, and different models. */
const CHEAP = '20241022_tools_claude-3-5-haiku';
const STRONG = '20241022_tools_claude-3-5-sonnet-updated';
const MAX_ISSUE_CHARS = 4000;

/** Joins the issues of SWE-bench Verified to whether each of two models resolved them. */
export async function swebenchRouting([issuesFile, resultsFile]) {
  const tasks = JSON.parse(await readFile(issuesFile, 'utf8'));
  const results = JSON.parse(await readFile(resultsFile, 'utf8'));
  const masker = new Masker();
  return tasks
    .sort((a, b) => compareText(a.instance_id, b.instance_id))
    .map(({ instance_id, repo, problem_statement }) => {
      const resolvedBy = results[instance_id]?.resolved_submissions ?? [];
      // The comments are instructions from the repository's issue template.
      const issue = problem_statement
        .replace(/<!--.*?-->/gs, '')
        .replace(/\s*\n/g, '\n')
        .trim();
      return {
        id: instance_id,
        repository: repo,
        issue: truncate(masker.text(issue), MAX_ISSUE_CHARS),
        cheap_resolved: resolvedBy.includes(CHEAP),
        strong_resolved: resolvedBy.includes(STRONG),
      };
    });
}
