use super::roster::Roster;

/// Who stands where. It follows from the state, in forms that are quick to ask.
#[derive(Clone, Debug)]
pub(super) struct Census {
    /// By seat, those who still play.
    pub players: Roster,
    pub leprechauns: Roster,
    /// A bit for each square that holds a leprechaun.
    pub haunted: Vec<u64>,
    /// A bit for each seat that this turn's move has brought to a leprechaun.
    pub visitors: [u64; 4],
}

impl Census {
    pub fn new(players: usize, leprechauns: usize) -> Self {
        let (players, leprechauns) = (Roster::new(players), Roster::new(leprechauns));
        Self { players, leprechauns, haunted: Vec::new(), visitors: [0; 4] }
    }

    #[inline(always)]
    pub fn is_haunted(&self, square: usize) -> bool {
        self.haunted[square / 64] >> (square % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn note_visit(&mut self, seat: usize, square: usize) {
        self.visitors[seat / 64 % 4] |= u64::from(self.is_haunted(square)) << (seat % 64);
    }

    /// In the order of their seats.
    #[inline(always)]
    pub fn visitors(&self) -> impl Iterator<Item = usize> + use<> {
        let (words, last) = (self.visitors, (self.players.places() - 1) / 64);
        let (mut word, mut bits) = (0, words[0]);
        std::iter::from_fn(move || {
            while bits == 0 {
                if word == last {
                    return None;
                }
                word += 1;
                bits = words[word % 4];
            }
            let seat = 64 * word + bits.trailing_zeros() as usize;
            bits &= bits - 1;
            Some(seat)
        })
    }
}
