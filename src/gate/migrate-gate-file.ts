import { actThresholds, IN_SHADOW, isSupported } from '../core/policy.js';
import type { GateFile } from './gate-file.js';

const ADVICE = 'Run its study with a calibration split and enough rows, and export it again.';

/**
 * A gate.json in today's form, after its digest was checked. Formats 1 and 2 gave an act tier to
 * gates that their study did not support. Such a gate keeps its answers, and loses that tier. A hook
 * that a user installed with one goes on stopping commands, as that is the safe side.
 */
export function upgradeGateFile(stored: GateFile): GateFile {
  if (stored.format >= 3) return stored;
  const { guarantee, max_error, max_harm, test } = stored.evidence;
  // The cost-weighted error was not stored, so only a guarantee can support a gate with error costs.
  const isUnknown = stored.settings.error_costs !== undefined && !guarantee.holds;
  const limits = [
    ...(max_error === null ? [] : [{ limit: max_error, figure: test.selective_error }]),
    ...(max_harm === undefined ? [] : [{ limit: max_harm, figure: test.harm! }]),
  ];
  const hasCalibration = !guarantee.notes.some((note) =>
    note.startsWith('There is no calibration split'),
  );
  const hasThreshold = actThresholds(stored.policy).length > 0;
  if (
    hasThreshold &&
    !isUnknown &&
    isSupported({ hasCalibration, guaranteed: guarantee.holds, limits })
  )
    return stored;
  const reason = `Its study does not show that it keeps a limit. ${ADVICE}`;
  const standing = stored.point?.type === 'approval' ? { uncertified: reason } : { shadow: reason };
  return { ...stored, ...standing, never_acts: stored.never_acts ?? IN_SHADOW };
}
