// Writes datasets/demo/tickets.csv from model-written phrases. Run it after `npm run build`.
import { writeFileSync } from 'node:fs';
import { seededRandom, shuffled } from '../dist/stats/random.js';

const TICKETS_PER_TOPIC = 60;

// Each fault joins a subject to a complaint. Topics share some words, so that they can be confused.
const TOPICS = {
  billing: [
    [
      [
        'My invoice',
        'The latest bill',
        'Our renewal',
        'The receipt for my order',
        'The charge on my account',
      ],
      [
        'shows the wrong amount',
        'includes tax twice',
        'ignores my discount',
        'went to an old card',
        'looks wrong',
      ],
    ],
    [
      ['My refund', 'The payment', 'The credit you promised'],
      [
        'has not arrived',
        'is stuck on pending',
        'is missing from my bank statement',
        'failed with an error',
      ],
    ],
  ],
  login: [
    [
      ['The password reset link', 'My sign-in code', 'The verification email'],
      ['has not arrived', 'expires at once', 'went to an old address', 'is rejected as invalid'],
    ],
    [
      [
        'The login page',
        'Single sign-on',
        'My account',
        'The authenticator app',
        'Two-step verification',
      ],
      [
        'locks me out',
        'will not accept my password',
        'says I do not exist',
        'keeps signing me out',
        'is not working',
      ],
    ],
  ],
  shipping: [
    [
      ['My parcel', 'The order', 'Our delivery', 'The replacement', 'The second box'],
      [
        'has not arrived',
        'went to an old address',
        'came crushed',
        'is stuck at the depot',
        'is missing an item',
      ],
    ],
    [
      ['The tracking link', 'The courier app', 'The return label'],
      [
        'shows the wrong street',
        'is not working',
        'lists a different parcel',
        'has no delivery date',
      ],
    ],
  ],
  bug: [
    [
      ['The app', 'The dashboard', 'The search page', 'The editor', 'The account page'],
      [
        'crashes on opening',
        'freezes when I scroll',
        'goes blank after the update',
        'is not working',
        'looks wrong',
      ],
    ],
    [
      ['The CSV export', 'My upload', 'The order report'],
      [
        'failed with an error',
        'is missing half the rows',
        'is stuck at 99%',
        'garbles accented letters',
      ],
    ],
  ],
};

const URGENCY = {
  yes: [
    'We need this fixed today.',
    'Our whole team is blocked.',
    'I have a deadline in an hour.',
    'This cannot wait until next week.',
    'Please treat it as urgent.',
    'We are losing sales right now.',
    'I fly out tonight and need it before then.',
    'Our launch is this afternoon.',
    'Please reply as soon as possible.',
  ],
  no: [
    'There is no rush.',
    'Next week is fine.',
    'It is not urgent.',
    'I have a workaround for now.',
    'Look at it whenever you have time.',
    'It need not be today.',
    'Nobody is blocked by it.',
    'It can wait.',
  ],
};

const ANGER = {
  calm: [
    'Thanks for your help.',
    'Could you take a look?',
    'I may have missed something.',
    'Hope you are well.',
    'Just letting you know.',
    'Many thanks in advance.',
    'Otherwise the service is great.',
  ],
  annoyed: [
    'This is getting tiresome.',
    'I have had to ask twice now.',
    'That is rather frustrating.',
    'I expected better.',
    'Not great, to be honest.',
    'A bit annoying, really.',
  ],
  furious: [
    'This is outrageous!',
    'Thanks for nothing!',
    'I have had ENOUGH.',
    'Worst service I have ever had!',
    'Utterly unacceptable.',
    'What a disgrace!',
  ],
};

const random = seededRandom('demo tickets');
const pick = (items) => items[Math.floor(random() * items.length)];
/** Some tickets do not show their label, as real ones do not. */
const mostly = (phrases) => (random() < 0.88 ? pick(phrases) : '');

function ticketsAbout(topic) {
  const faults = TOPICS[topic].flatMap(([subjects, complaints]) =>
    subjects.flatMap((subject) => complaints.map((complaint) => `${subject} ${complaint}.`)),
  );
  const tickets = new Map();
  while (tickets.size < TICKETS_PER_TOPIC) {
    const urgent = pick(['yes', 'yes', 'no', 'no', 'no']);
    const anger = pick(['calm', 'calm', 'calm', 'annoyed', 'annoyed', 'furious', 'furious']);
    const remarks = shuffled([mostly(URGENCY[urgent]), mostly(ANGER[anger])], random);
    const text = [pick(faults), ...remarks].filter(Boolean).join(' ');
    tickets.set(text, `"${text}",${topic},${urgent},${anger}`);
  }
  return [...tickets.values()];
}

const rows = shuffled(Object.keys(TOPICS).flatMap(ticketsAbout), random).map(
  (row, at) => `t${String(at + 1).padStart(3, '0')},${row}\n`,
);
writeFileSync(
  new URL('../datasets/demo/tickets.csv', import.meta.url),
  `id,text,topic,urgent,anger\n${rows.join('')}`,
);
