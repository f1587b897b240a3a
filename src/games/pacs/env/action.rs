//! How a learner's numbers stand for an action and a message.

use crate::batch::bytes_of;
use crate::games::pacs::{Action, Actions, Decision, Direction, Message, View};

const LETTERS: usize = Message::LETTERS as usize;

pub(crate) fn action_sizes(talk: bool) -> &'static [i64] {
    &[Action::COUNT as i64, LETTERS as i64, LETTERS as i64, LETTERS as i64]
        [..if talk { 4 } else { 1 }]
}

pub(crate) fn mask_len(talk: bool) -> usize {
    action_sizes(talk).iter().sum::<i64>() as usize
}

/// Reads a move and a message. Three spaces, which are the digits 0, mean silence.
#[inline(always)]
pub(crate) fn read_action(action: &[i64], view: View) -> Decision {
    let letters =
        action[1..].first_chunk().filter(|&&letters| letters != [0; 3] && view.can_talk());
    Decision {
        action: Action::from_index(action[0] as usize),
        message: letters.map(|letters| Message::from_digits(letters.map(|digit| digit as u32))),
        symbols: 0,
    }
}

pub(crate) fn write_action(decision: Decision, action: &mut [i64]) {
    action[0] = decision.action.index() as i64;
    action[1..]
        .iter_mut()
        .zip(decision.message.map_or([0; 3], Message::digits))
        .for_each(|(part, digit)| *part = digit.into());
}

#[inline(always)]
pub(crate) fn write_mask(legal: Actions, can_talk: bool, mask: &mut [i8]) {
    let (actions, letters) = mask.split_at_mut(Action::COUNT);
    actions[..8].copy_from_slice(bytemuck::cast_slice(bytes_of(legal.bits() as u8)));
    actions[8] = (legal.bits() >> 8) as i8;
    for letter in letters.chunks_exact_mut(LETTERS) {
        letter.fill(can_talk.into());
        letter[0] = 1;
    }
}

/// Swaps north and south in a mask, or in logits.
pub(crate) fn mirror<T>(actions: &mut [T]) {
    for action in [Action::Move, Action::Mine] {
        actions.swap(action(Direction::North).index(), action(Direction::South).index());
    }
}
