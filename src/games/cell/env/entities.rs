//! A view as sets whose members can be treated alike. The tables of names give the order of the numbers.
//!
//! In each set, the numbers that a turn of the board or a renaming of the colours would change come last.

use std::array::from_fn;

use crate::batch::{Dtype, FEATURES, Field, Label, Row, flag};
use crate::games::cell::bots::paths;
use crate::games::cell::bots::race::{FAR, LANES, Lanes, Race, contention, least};
use crate::games::cell::{
    Cell, Color, Direction, Moves, NOWHERE, Phase, Sack, Status, View, winning_trade,
};

const RIVALS: usize = LANES - 1;
/// Steps and marbles are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const MOST: f32 = 4.0;
/// Steps beyond which a lead, or a lag, makes no difference.
const DECISIVE: f32 = 3.0;
/// A rate is uniform from 1 to 2.
const RATE_OVER_DEVIATION: f32 = 5.196;
/// Where the groups of numbers start, among the player's own and among a leprechaun's.
const STANDING: usize = 14;
const CONTEST: usize = 15;
const OFFSET: usize = 27;

#[derive(Default)]
pub(crate) struct Entities {
    pub own: [f32; 23],
    /// Nearest first, as are the rivals.
    pub leprechauns: [[f32; 29]; LANES],
    pub leprechaun_mask: [i8; LANES],
    pub rivals: [[f32; 7]; RIVALS],
    pub rival_mask: [i8; RIVALS],
    pub directions: [[f32; 12]; 6],
    pub colors: [[f32; 7]; 6],
    /// By leprechaun and direction.
    pub routes: [[[f32; 3]; 6]; LANES],
    /// By leprechaun and colour.
    pub costs: [[[f32; 2]; 6]; LANES],
}

fn units(count: impl Into<f64>) -> f32 {
    (count.into() as f32 / UNIT).clamp(-MOST, MOST)
}

/// A lead in steps, and whether it wins or ties.
fn race_features(own: i16, rival: i16) -> [f32; 3] {
    [(f32::from(rival - own) / DECISIVE).clamp(-1.0, 1.0), flag(own < rival), flag(own == rival)]
}

impl Entities {
    pub fn fields(mask: usize) -> Vec<Field> {
        let labels = |rows: &[(&[&str], f32, f32)]| {
            Label::expand(
                "",
                &rows
                    .iter()
                    .map(|&(names, low, high)| ("{}", names, low, high))
                    .collect::<Vec<_>>(),
            )
        };
        let own = labels(&[
            (
                &[
                    "trading",
                    "can_win",
                    "waiting",
                    "wealth",
                    "buying_power",
                    "turns_left",
                    "last_turns",
                    "crowded",
                    "off_centre",
                ],
                0.0,
                1.0,
            ),
            (&["marbles", "rivals", "leprechauns", "contention", "side"], 0.0, MOST),
            (&["trades", "most_trades", "mean_trades", "leader_to_leprechaun"], 0.0, MOST),
            (&["rivals_won", "rivals_ahead", "rivals_level", "concentration"], 0.0, 1.0),
            (&["certainty"], -1.0, 1.0),
        ]);
        let leprechauns = labels(&[
            (&["nearness"], 0.0, 1.0),
            (&["distance"], 0.0, MOST),
            (&["lead"], -1.0, 1.0),
            (&["ahead", "tie"], 0.0, 1.0),
            (&["real_lead"], -1.0, 1.0),
            (&["really_ahead", "real_tie"], 0.0, 1.0),
            (&["onward", "onward_to_win", "detour"], 0.0, MOST),
            (&["off_centre", "reachable", "strain", "least_left"], 0.0, 1.0),
            (&["pursuit_lead"], -1.0, 1.0),
            (&["pursuit_ahead", "pursuit_tie", "new"], 0.0, 1.0),
            (&["second_lead", "rival_preference", "rival_trades_ahead"], -1.0, 1.0),
            (&["rival_trades", "claims", "room", "options", "rival_onward"], 0.0, MOST),
            (&["rows", "cols"], -MOST, MOST),
        ]);
        let rivals = labels(&[
            (&["nearness", "same_target"], 0.0, 1.0),
            (&["distance", "to_leprechaun", "trades"], 0.0, MOST),
            (&["rows", "cols"], -MOST, MOST),
        ]);
        let directions = labels(&[
            (&["legal", "supply", "scarcity", "exits"], 0.0, 1.0),
            (&["inward", "ground"], -1.0, 1.0),
            (&Color::NAMES, 0.0, 1.0),
        ]);
        let colors = labels(&[
            (&["share", "rate", "premium", "cheapest"], 0.0, 1.0),
            (&["sack", "supply", "run"], 0.0, MOST),
        ]);
        let routes = labels(&[(&["gain"], -1.0, 1.0), (&["affordable", "best"], 0.0, 1.0)]);
        let costs = labels(&[(&["cost"], 0.0, MOST), (&["left"], -1.0, 1.0)]);
        vec![
            Field::new("action_mask", Dtype::Int8, &[mask]),
            Field::floats("observation", &[], own),
            Field::floats("leprechauns", &[LANES], leprechauns),
            Field::new("leprechaun_mask", Dtype::Int8, &[LANES]),
            Field::floats("rivals", &[RIVALS], rivals),
            Field::new("rival_mask", Dtype::Int8, &[RIVALS]),
            Field::floats("directions", &[6], directions),
            Field::floats("colors", &[6], colors),
            Field::floats("routes", &[LANES, 6], routes),
            Field::floats("costs", &[LANES, 6], costs),
        ]
    }

    #[inline(never)]
    pub fn observe(view: View, mut into: Row) {
        let entities = Self::of(view);
        into.get(FEATURES).copy_from_slice(&entities.own);
        into.get(2).copy_from_slice(entities.leprechauns.as_flattened());
        into.get(3).copy_from_slice(&entities.leprechaun_mask);
        into.get(4).copy_from_slice(entities.rivals.as_flattened());
        into.get(5).copy_from_slice(&entities.rival_mask);
        into.get(6).copy_from_slice(entities.directions.as_flattened());
        into.get(7).copy_from_slice(entities.colors.as_flattened());
        into.get(8).copy_from_slice(entities.routes.as_flattened().as_flattened());
        into.get(9).copy_from_slice(entities.costs.as_flattened().as_flattened());
    }

    /// From all arrays but the action mask, flat and in the order of their names.
    #[cfg(feature = "python")]
    pub fn from_row(mut row: &[f32]) -> Option<Self> {
        let (mut seen, mut masks) = (Self::default(), ([0.0; LANES], [0.0; RIVALS]));
        for part in [
            seen.colors.as_flattened_mut(),
            seen.costs.as_flattened_mut().as_flattened_mut(),
            seen.directions.as_flattened_mut(),
            &mut masks.0,
            seen.leprechauns.as_flattened_mut(),
            &mut seen.own,
            &mut masks.1,
            seen.rivals.as_flattened_mut(),
            seen.routes.as_flattened_mut().as_flattened_mut(),
        ] {
            part.copy_from_slice(row.split_off(..part.len())?);
        }
        (seen.leprechaun_mask, seen.rival_mask) =
            (masks.0.map(|flag| flag as i8), masks.1.map(|flag| flag as i8));
        row.is_empty().then_some(seen)
    }

    pub fn of(view: View) -> Self {
        let (mut entities, race) = (Self::default(), Race::new(view));
        entities.describe_own(view);
        entities.describe_standing(view, &race);
        entities.describe_colors(view);
        entities.describe_directions(view, &race);
        entities.describe_rivals(view, &race);
        entities.describe_leprechauns(view, &race);
        entities.describe_contests(view, &race);
        entities
    }

    fn describe_own(&mut self, view: View) {
        let (sack, goal, rates) = (view.sack(), view.settings().goal(), view.rates());
        let turns_left = view.turns_left() as f32;
        self.own[..STANDING].copy_from_slice(&[
            flag(rates.is_some()),
            flag(rates.is_some_and(|rates| {
                winning_trade(sack, rates, rates.value(sack), goal).is_some()
            })),
            flag(view.phase() == Phase::Trade && rates.is_none()),
            (sack.total() as f32 / (6 * goal) as f32).min(1.0),
            rates.map_or(0.0, |rates| {
                (rates.value(sack) / rates.value(&Sack::filled(goal))).min(1.0) as f32
            }),
            turns_left / view.settings().max_turns() as f32,
            (turns_left / (2.0 * UNIT)).min(1.0),
            flag(view.is_crowded()),
            off_centre(view, view.cell()),
            units(sack.total() as f32 / UNIT),
            units(view.rival_count()),
            units(view.leprechauns().len() as u32),
            contention(view).min(MOST),
            units(view.map().side() as u32),
        ]);
    }

    /// Sacks are hidden, so trades are the best sign of who leads.
    fn describe_standing(&mut self, view: View, race: &Race) {
        let trades = |runner: usize| view.record(race.seats[runner]).trades;
        let (own, rivals) = (trades(0), (1..race.count).map(trades));
        let share = |count: usize| count as f32 / (view.players() - 1).max(1) as f32;
        let winners = (0..view.players())
            .filter(|&seat| seat != view.player() && view.status(seat) == Status::Won);
        let leader = (1..race.count).rev().max_by_key(|&runner| trades(runner));
        let (sack, goal) = (view.sack().0.map(|count| count as f32), view.settings().goal() as f32);
        // What the next offer will leave to spare after a win, in its standard deviations.
        let spread = sack.iter().map(|count| (count - goal) * (count - goal)).sum::<f32>().sqrt();
        let certainty =
            RATE_OVER_DEVIATION * (sack.iter().sum::<f32>() - 6.0 * goal) / spread.max(1.0);
        self.own[STANDING..].copy_from_slice(&[
            units(own),
            units(rivals.clone().max().unwrap_or(0)),
            units(rivals.clone().map(f32::from).sum::<f32>() / (race.count - 1).max(1) as f32),
            leader.map_or(0.0, |runner| units(least(race.distances(race.runners[runner])).0)),
            share(winners.count()),
            share(rivals.clone().filter(|&theirs| theirs > own).count()),
            share(rivals.filter(|&theirs| theirs == own).count()),
            sack.into_iter().fold(0.0, f32::max) / sack.iter().sum::<f32>().max(1.0),
            (certainty / DECISIVE).clamp(-1.0, 1.0),
        ]);
    }

    fn describe_colors(&mut self, view: View) {
        let (terrain, rates) =
            (view.map().terrain(), view.rates().map_or([1.0; 6], |rates| *rates.get()));
        let lowest = rates.into_iter().fold(2.0, f64::min);
        self.colors = from_fn(|c| {
            let count = view.sack().0[c] as f32;
            [
                terrain.share[c],
                (rates[c] - 1.0) as f32,
                (rates[c] - lowest) as f32,
                flag(view.rates().is_some() && rates[c] == lowest),
                (count / view.settings().goal() as f32).min(MOST),
                units(count),
                units(2.0 * terrain.run[c]),
            ]
        });
    }

    fn describe_directions(&mut self, view: View, race: &Race) {
        let (map, here, ground) = (view.map(), view.cell(), ground(view, race));
        for (way, features) in Direction::ALL.into_iter().zip(&mut self.directions) {
            let cell = here.step(way);
            let Some(color) = map.color(cell) else { continue };
            let (count, mut left) = (view.sack()[color], *view.sack());
            left[color] = (count - 1).max(0);
            features[..6].copy_from_slice(&[
                flag(view.legal_moves().contains(way)),
                units(count as f32).min(1.0),
                1.0 / count.max(1) as f32,
                map.legal_moves(cell, &left).iter().count() as f32 / 6.0,
                centre(view).distance(here) as f32 - centre(view).distance(cell) as f32,
                ground[way as usize],
            ]);
            features[6 + color as usize] = 1.0;
        }
    }

    fn describe_rivals(&mut self, view: View, race: &Race) {
        let here = view.cell();
        let (own, nearest) = (race.distances(here), race.distances(here)[0]);
        for (index, &rival) in race.rivals().iter().enumerate() {
            let (steps, theirs) = (here.distance(rival), race.distances(rival));
            let least = theirs.into_iter().fold(FAR, i16::min);
            self.rival_mask[index] = 1;
            self.rivals[index] = [
                1.0 / (1 + steps) as f32,
                flag((0..race.targets).any(|lane| theirs[lane] == least && own[lane] == nearest)),
                units(steps),
                units(least),
                units(view.record(race.seats[1 + index]).trades),
                units(rival.row - here.row),
                units(rival.col - here.col),
            ];
        }
    }

    fn describe_leprechauns(&mut self, view: View, race: &Race) {
        let (map, here, sack) = (view.map(), view.cell(), view.sack());
        let (own, arrivals) = (race.distances(here), race.rival_arrivals());
        // A trade is about to buy the next route, so then the rates price it, and otherwise scarcity does.
        let scarcity = paths::scarcity(sack);
        let prices = view.rates().map_or(scarcity, |_| from_fn(|c| self.colors[c][2]));
        for lane in 0..race.targets {
            let target = race.target(lane);
            let rival =
                race.rivals().iter().map(|rival| rival.distance(target) as i16).fold(FAR, i16::min);
            let legs = race.distances(target);
            let onward = |is_open: &dyn Fn(usize) -> bool| {
                let open = (0..race.targets).filter(|&next| next != lane && is_open(next));
                units(open.map(|next| legs[next]).fold(map.side() as i16, i16::min))
            };
            let path = paths::cheapest(map, here, target, &prices);
            let (cost, direct) = (path.cost(), (path.first, here.distance(target)));
            let way = match view.phase() {
                Phase::Move if !path.fits(sack) => paths::affordable(view, target),
                _ => Some(direct),
            };
            let left: [f32; 6] =
                from_fn(|c| units((sack.0[c] - cost.0[c]) as f32).clamp(-1.0, 1.0));
            let ([lead, ahead, tie], [real_lead, really_ahead, real_tie]) =
                (race_features(own[lane], rival), race_features(own[lane], arrivals[lane]));
            self.leprechaun_mask[lane] = 1;
            self.leprechauns[lane][..CONTEST].copy_from_slice(&[
                1.0 / f32::from(own[lane]),
                units(own[lane]),
                lead,
                ahead,
                tie,
                real_lead,
                really_ahead,
                real_tie,
                onward(&|_| true),
                onward(&|next| own[lane] + legs[next] < arrivals[next]),
                way.map_or(0.0, |(_, steps)| units(steps - direct.1)),
                off_centre(view, target),
                flag(way.is_some()),
                (0..6).map(|c| cost.0[c] as f32 * scarcity[c]).sum::<f32>().min(1.0),
                (0..6).filter(|&c| cost.0[c] > 0).map(|c| left[c].max(0.0)).fold(1.0, f32::min),
            ]);
            self.leprechauns[lane][OFFSET..]
                .copy_from_slice(&[units(target.row - here.row), units(target.col - here.col)]);
            self.costs[lane] = from_fn(|c| [units(cost.0[c] as f32), left[c]]);
            self.routes[lane] = Direction::ALL.map(|first| {
                let gain = direct.1 as f32 - here.step(first).distance(target) as f32;
                let is_best = way.is_some_and(|(best, _)| best == first);
                let is_affordable = view.legal_moves().contains(first)
                    && (is_best || gain > 0.0 && fits_after(view, first, target, &prices));
                [gain, flag(is_affordable), flag(is_best)]
            });
        }
    }

    /// What the rivals have in mind, as far as their places and their last steps tell.
    fn describe_contests(&mut self, view: View, race: &Race) {
        let steps: [Lanes; LANES] = from_fn(|runner| race.distances(race.runners[runner]));
        let nearest = steps.map(least);
        let before: [Option<Lanes>; LANES] = from_fn(|runner| {
            let (cell, record) = (race.runners[runner], view.record(race.seats[runner]));
            // A step onto a leprechaun says nothing of the next.
            let way =
                Moves(record.last_step).iter().next().filter(|_| record.sent_to == NOWHERE)?;
            let next = cell.step(way);
            Some(race.distances(Cell::new(2 * cell.row - next.row, 2 * cell.col - next.col)))
        });
        let (own, arrivals, side) = (steps[0], race.rival_arrivals(), view.map().side() as i16);
        let trades = |runner: usize| f32::from(view.record(race.seats[runner]).trades);
        let capped = |lead: f32| (lead / DECISIVE).clamp(-1.0, 1.0);
        for lane in 0..race.targets {
            let (is_new, legs, rivals) =
                (view.is_new(race.target(lane)), race.distances(race.target(lane)), 1..race.count);
            let soonest = |counts: &dyn Fn(usize) -> bool| {
                rivals
                    .clone()
                    .filter(|&rival| counts(rival))
                    .map(|rival| steps[rival][lane])
                    .fold(FAR, i16::min)
            };
            let other =
                |steps: &Lanes| least(from_fn(|next| if next == lane { FAR } else { steps[next] }));
            let first = rivals.clone().min_by_key(|&rival| steps[rival][lane]);
            let pursues = |rival: usize| {
                is_new || before[rival].is_none_or(|before| before[lane] > steps[rival][lane])
            };
            let [lead, ahead, tie] = race_features(own[lane], soonest(&pursues));
            let elsewhere =
                rivals.clone().map(|rival| other(&steps[rival])).filter(|&(steps, _)| steps < FAR);
            let open = (0..race.targets)
                .filter(|&next| next != lane && own[lane] + legs[next] <= arrivals[next]);
            self.leprechauns[lane][CONTEST..OFFSET].copy_from_slice(&[
                lead,
                ahead,
                tie,
                flag(is_new),
                capped((soonest(&|rival| Some(rival) != first) - own[lane]).into()),
                first.map_or(0.0, |rival| {
                    capped((other(&steps[rival]).0 - steps[rival][lane]).into())
                }),
                first.map_or(0.0, |rival| capped(trades(rival) - trades(0))),
                first.map_or(0.0, |rival| units(trades(rival))),
                rivals.clone().filter(|&rival| steps[rival][lane] == nearest[rival].0).count()
                    as f32
                    / 2.0,
                units(elsewhere.clone().map(|(_, next)| legs[next]).fold(2 * side, i16::min)),
                open.map(|next| 1.0 / f32::from(legs[next]).sqrt()).sum::<f32>().min(MOST),
                units(elsewhere.map(|(steps, next)| steps + legs[next]).fold(3 * side, i16::min)),
            ]);
        }
    }
}

/// Whether the sack pays for the cheapest shortest way that starts with this legal step.
fn fits_after(view: View, first: Direction, target: Cell, prices: &[f32; 6]) -> bool {
    let (cell, mut sack) = (view.cell().step(first), *view.sack());
    sack.0[view.map().toll(cell)] -= 1;
    cell == target
        || sack.least() >= cell.distance(target).into()
        || paths::cheapest(view.map(), cell, target, prices).fits(&sack)
}

fn centre(view: View) -> Cell {
    let middle = view.map().side() as i16 - 1;
    Cell::new(middle, middle)
}

fn off_centre(view: View, cell: Cell) -> f32 {
    centre(view).distance(cell) as f32 / (view.map().side() - 1) as f32
}

/// For each step, how much nearer than the rivals it brings the player to wherever a leprechaun may appear.
/// The cells sampled lie on a lattice about the centre, which every symmetry keeps.
fn ground(view: View, race: &Race) -> [f32; 6] {
    const RINGS: i16 = 3;
    let (centre, pitch) = (centre(view), ((view.map().side() as i16 - 1) / RINGS).max(1));
    let lattice = (-RINGS..=RINGS).flat_map(|row| (-RINGS..=RINGS).map(move |col| (row, col)));
    let (mut sums, mut samples) = ([0; 6], 0);
    for (row, col) in lattice.filter(|(row, col)| (row - col).abs() <= RINGS) {
        let sample = Cell::new(centre.row + pitch * row, centre.col + pitch * col);
        let Some(rival) = race.rivals().iter().map(|rival| rival.distance(sample) as i32).min()
        else {
            break;
        };
        let lead = |cell: Cell| {
            (rival - cell.distance(sample) as i32).clamp(-DECISIVE as i32, DECISIVE as i32)
        };
        for (sum, way) in sums.iter_mut().zip(Direction::ALL) {
            *sum += lead(view.cell().step(way)) - lead(view.cell());
        }
        samples += 1;
    }
    sums.map(|sum| sum as f32 / samples.max(1) as f32)
}
