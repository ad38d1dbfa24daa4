/* global document, window */
// The script that report.html embeds. The page reads without it.
// Users' text reaches the page only as text nodes, never as markup.

const PAGE_SIZE = 10;
const [OUTSIDE, FAILED] = [-1, -2];

function element(name, properties = {}, ...children) {
  const node = Object.assign(document.createElement(name), properties);
  node.append(...children);
  return node;
}

/** Lets a long name such as card_not_working wrap after its underscores. */
function breakable(text) {
  return text
    .split(/(?<=_)/)
    .flatMap((piece, at) => (at === 0 ? [piece] : [element('wbr'), piece]));
}

/** A document's text: a string, a styled span, or a list of them. */
function spans(text) {
  return [text].flat().flatMap((part) => {
    if (typeof part === 'string') return breakable(part);
    const name = { code: 'code', muted: 'span' }[part.style] ?? 'strong';
    const className = { muted: 'muted', warning: 'caution' }[part.style] ?? '';
    return element(name, { className }, ...breakable(part.text));
  });
}

function table(columns, rows) {
  const cell = (name, text, at) => {
    const { align, wraps } = columns[at];
    return element(name, { className: align ?? (wraps ? 'wraps' : '') }, ...spans(text));
  };
  const head = columns.map(({ title }, at) =>
    Object.assign(cell('th', title, at), { scope: 'col' }),
  );
  const body = rows.map((row) => element('tr', {}, ...row.map((text, at) => cell('td', text, at))));
  return element(
    'div',
    { className: 'table', tabIndex: 0 },
    element(
      'table',
      {},
      element('thead', {}, element('tr', {}, ...head)),
      element('tbody', {}, ...body),
    ),
  );
}

let controlCount = 0;

function labelled(title, control, ...after) {
  control.id = `control-${controlCount++}`;
  // After Back, a browser would restore the control's value, but not the results that it gave.
  control.autocomplete = 'off';
  return element('div', {}, element('label', { htmlFor: control.id }, title), ...after, control);
}

function setOptions(select, names) {
  select.replaceChildren(...names.map((name) => element('option', {}, name)));
  return select;
}

const menu = (names) => setOptions(element('select'), names);
const number = (value) => value.toLocaleString('en-US');
const muted = (text) => ({ text, style: 'muted' });

/** Sliders over results that the analysis computed beforehand. Nothing is calculated here. */
function exploreGate(root, { controls, scenarios, pool }) {
  const sliders = controls.map(({ steps, initial }) =>
    element('input', { type: 'range', min: 0, max: steps.length - 1, value: initial }),
  );
  const readouts = controls.map(() => element('strong'));
  const answer = element('p', { ariaLive: 'polite' });
  const result = element('div');
  const show = (event) => {
    // A limit sets the threshold, so moving one of the two returns the other to the spec's value.
    const moved = sliders.indexOf(event?.target);
    if (moved > 0) sliders[3 - moved].value = controls[3 - moved].initial;
    sliders.forEach((slider, at) => {
      readouts[at].textContent = slider.ariaValueText = controls[at].steps[slider.value];
    });
    const scenario = scenarios[sliders.map(({ value }) => value).join()];
    answer.replaceChildren(...spans(pool[scenario.answer]));
    result.replaceChildren(
      table(
        pool[scenario.columns],
        scenario.rows.map((row) => pool[row]),
      ),
      element(
        'ul',
        { className: 'notes' },
        ...scenario.notes.map((note) => element('li', {}, pool[note])),
      ),
      element('pre', {}, element('code', {}, scenario.command)),
    );
  };
  const panel = element(
    'div',
    { className: 'controls' },
    ...controls.flatMap(({ name, steps }, at) =>
      steps.length > 1 ? [labelled(name, sliders[at], ' ', readouts[at])] : [],
    ),
  );
  panel.addEventListener('input', show);
  root.append(panel, answer, result);
  show();
}

function exploreItems(root, { ids, candidates, questions, texts, columns = [], ranking }) {
  const hasLabels = texts !== undefined;
  const views = [
    { name: 'All items', keeps: () => true },
    hasLabels && {
      name: 'The candidate is wrong',
      keeps: (row) => !isRight(first.selectedIndex, row),
    },
    hasLabels &&
      candidates.length > 1 && {
        name: 'Right, and the other wrong',
        paired: true,
        ofOther: true,
        keeps: (row) => isRight(first.selectedIndex, row) && !isRight(second.selectedIndex, row),
      },
    candidates.length > 1 && {
      name: 'Two candidates disagree',
      paired: true,
      keeps: (row) => answerOf(first.selectedIndex, row) !== answerOf(second.selectedIndex, row),
    },
    hasLabels &&
      candidates.length > 1 && {
        name: 'Every candidate is wrong',
        keeps: (row) => candidates.every((_, at) => !isRight(at, row)),
      },
  ].filter(Boolean);
  const asked = menu(questions.map(({ name }) => name));
  const view = menu(views.map(({ name }) => name));
  const [first, second] = [menu(candidates), menu(candidates)];
  const column = menu(['None', ...columns.map(({ name }) => name)]);
  const value = menu([]);
  const search = element('input', { type: 'search' });
  const pair = element('select');
  const swap = element('button', {}, 'Swap the two');
  const status = element('output');
  const previous = element('button', {}, 'Previous');
  const next = element('button', {}, 'Next');
  const list = element('div', { className: 'items' });
  [first.value, second.value] = [ranking[0], ranking[1] ?? ranking[0]];

  const question = () => questions[asked.selectedIndex];
  const answerOf = (candidate, row) => question().answers[candidate][row];
  const isRight = (candidate, row) =>
    answerOf(candidate, row) >= 0 && answerOf(candidate, row) === question().labels[row];
  const optionName = (code) =>
    code === FAILED
      ? 'failed'
      : code === OUTSIDE
        ? 'none of the options'
        : question().options[code];
  const searchable = ids.map((id, row) => `${id} ${texts?.[row] ?? ''}`.toLowerCase());
  const labelOf = (row) => (hasLabels ? optionName(question().labels[row]).toLowerCase() : '');
  const isPaired = () => views[view.selectedIndex].paired === true;
  let [matching, page] = [[], 0];

  /** Where the first candidate is right, the errors are the second's. */
  const erring = () => (views[view.selectedIndex].ofOther ? second : first).selectedIndex;
  const pairOf = (row) => `${question().labels[row]} ${answerOf(erring(), row)}`;

  /** Lists every confused pair among these rows, the most common first. */
  function listPairs(rows) {
    const counts = new Map();
    for (const row of rows)
      if (!isRight(erring(), row)) counts.set(pairOf(row), (counts.get(pairOf(row)) ?? 0) + 1);
    const options = [...counts]
      .sort((a, b) => b[1] - a[1])
      .map(([key, n]) => {
        const name = key.split(' ').map(Number).map(optionName).join(' → ');
        return element('option', { value: key }, `${name} (${number(n)})`);
      });
    const any = `Any (${number(counts.size)} by ${candidates[erring()]})`;
    pair.replaceChildren(element('option', { value: '' }, any), ...options);
  }

  function filter(changed) {
    const codes = columns[column.selectedIndex - 1]?.codes;
    const words = search.value.toLowerCase().split(/\s+/);
    second.disabled = !isPaired();
    swap.hidden = !isPaired();
    value.disabled = !codes;
    const rows = [...ids.keys()].filter(
      (row) =>
        (!codes || codes[row] === value.selectedIndex) &&
        views[view.selectedIndex].keeps(row) &&
        words.every((word) => searchable[row].includes(word) || labelOf(row).includes(word)),
    );
    if (hasLabels && changed !== pair) listPairs(rows);
    matching = pair.value ? rows.filter((row) => pairOf(row) === pair.value) : rows;
    showPage(0);
  }

  function commonAnswer(row) {
    const answers = candidates.map((_, at) => answerOf(at, row));
    const votes = (answer) => answers.filter((other) => other === answer).length;
    return answers.reduce((most, answer) => (votes(answer) > votes(most) ? answer : most));
  }

  function answerCell(candidate, row) {
    const thousandths = question().confidences[candidate][row];
    const sure = muted(thousandths < 0 ? '' : `${(thousandths / 10).toFixed(1)}%`);
    const answer = optionName(answerOf(candidate, row));
    if (!hasLabels)
      return [answerOf(candidate, row) === commonAnswer(row) ? '=' : answer, ' ', sure];
    return [
      isRight(candidate, row) ? '✓' : { text: `✗\u00a0${answer}`, style: 'warning' },
      ' ',
      sure,
    ];
  }

  function showPage(wanted) {
    const last = Math.max(0, Math.ceil(matching.length / PAGE_SIZE) - 1);
    page = Math.max(0, Math.min(last, wanted));
    // A disabled button would lose the keyboard's focus.
    previous.ariaDisabled = page === 0;
    next.ariaDisabled = page === last;
    const shown = isPaired() ? [first.selectedIndex, second.selectedIndex] : [...candidates.keys()];
    const rows = matching
      .slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE)
      .map((row) => [
        [{ text: ids[row], style: 'code' }, hasLabels ? ` ${texts[row]}` : ''],
        optionName(hasLabels ? question().labels[row] : commonAnswer(row)),
        ...shown.map((at) => answerCell(at, row)),
      ]);
    const rights = (at) => `${number(matching.filter((row) => isRight(at, row)).length)} right`;
    const totals =
      hasLabels && rows.length > 0
        ? [[muted('Of the matching items'), '', ...shown.map((at) => muted(rights(at)))]]
        : [];
    const titles = [
      'Item',
      hasLabels ? 'Label' : 'Most common answer (=)',
      ...shown.map((at) => candidates[at]),
    ];
    list.replaceChildren(
      table(
        titles.map((title) => ({ title, wraps: true })),
        [...totals, ...rows],
      ),
    );
    status.value = `${number(matching.length)} of ${number(ids.length)} items match. Page ${number(page + 1)} of ${number(last + 1)}.`;
  }

  const fields = [
    questions.length > 1 && labelled('Question', asked),
    views.length > 1 && labelled('Show', view),
    candidates.length > 1 && labelled('Candidate', first),
    candidates.length > 1 && labelled('Other candidate', second),
    columns.length > 0 && labelled('Column', column),
    columns.length > 0 && labelled('Value', value),
    labelled(hasLabels ? 'Search texts and labels' : 'Search ids', search),
    hasLabels && labelled('Confused pair (label → answer)', pair),
  ];
  const panel = element('div', { className: 'controls' }, ...fields.filter(Boolean));
  panel.addEventListener('input', ({ target }) => {
    if (target === column) setOptions(value, columns[column.selectedIndex - 1]?.values ?? []);
    filter(target);
  });
  swap.onclick = () => {
    [first.value, second.value] = [second.value, first.value];
    filter();
  };
  previous.onclick = () => showPage(page - 1);
  next.onclick = () => showPage(page + 1);
  root.append(panel, element('p', { className: 'pager' }, previous, next, swap, status), list);
  filter();
}

for (const root of document.querySelectorAll('[data-explorer]')) {
  const explore = root.dataset.explorer === 'gate' ? exploreGate : exploreItems;
  explore(root, JSON.parse(root.querySelector('script').textContent));
}

let openedForPrint = [];
window.addEventListener('beforeprint', () => {
  openedForPrint = [...document.querySelectorAll('details:not([open])')];
  for (const details of openedForPrint) details.open = true;
});
window.addEventListener('afterprint', () => {
  for (const details of openedForPrint) details.open = false;
});
