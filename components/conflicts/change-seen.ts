// Sends a change with the version that the person saw. If someone else came first, it asks which change should stand.
import { conflictOf } from '@/components/api/http';
import { createStore } from '@/components/ui/store';
import type { Side } from './sides';

interface Comparison<Seen> {
  sides: Side[];
  /** Each way to go ahead, with what the change is then based on. The first replaces their change. */
  choices: { label: string; over: Seen }[];
}

interface Question extends Comparison<unknown> {
  /** The server's words, which name who made the other change. */
  message: string;
  answer: (choice?: number) => void;
}

export const questions = createStore<Question[]>([]);

function ask(asked: Omit<Question, 'answer'>) {
  return new Promise<number | undefined>((resolve) => {
    function answer(choice?: number) {
      questions.set(questions.get().filter((question) => question.answer !== answer));
      resolve(choice);
    }
    questions.set([...questions.get(), { ...asked, answer }]);
  });
}

export async function changeSeen<Seen, Answer>(
  seen: Seen,
  change: (over: Seen) => Promise<Answer>,
  compare: (theirs: Seen, seen: Seen) => Comparison<Seen>,
): Promise<Answer> {
  try {
    return await change(seen);
  } catch (error) {
    const theirs = conflictOf<Seen>(error);
    if (!theirs) throw error;
    const { sides, choices } = compare(theirs, seen);
    const isAgreed = sides.length > 0 && sides.every((side) => side.theirs === side.mine);
    const index = isAgreed ? 0 : await ask({ message: (error as Error).message, sides, choices });
    const choice = index === undefined ? undefined : choices[index];
    if (!choice) throw new Error('You kept their change.');
    return changeSeen(choice.over, change, compare);
  }
}

/** Something's fields in words, by their labels. */
export type Described = Record<string, string>;

/**
 * Compares one thing, for `changeSeen`. `mine` has the fields that the change sets, or one word for all of them, such
 * as "Deleted".
 */
export const comparing =
  <Seen>(describe: (thing: Seen) => Described, mine: Described | string, label = 'Replace theirs with mine') =>
  (theirs: Seen, seen: Seen): Comparison<Seen> => {
    const [was, is] = [describe(seen), describe(theirs)];
    const set = typeof mine === 'string' ? {} : mine;
    const shown = Object.keys(is).filter((name) => is[name] !== was[name] || name in set);
    const sides = (shown.length > 0 ? shown : Object.keys(is)).map((name) => ({
      name,
      theirs: is[name],
      mine: typeof mine === 'string' ? mine : (set[name] ?? is[name]),
    }));
    return { sides, choices: [{ label, over: theirs }] };
  };
