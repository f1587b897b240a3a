//! `obs="entities"`: a view as sets whose members can be treated alike. The tables of names give the order of the numbers.
//!
//! In each set, the numbers that a turn of the board or a renaming of the colours would change come last.

use std::array::from_fn;

use arrayvec::ArrayVec;
use wide::i16x8;

use super::vector::can_win;
use super::{Observation, Runner};
use crate::batch::{Dtype, FEATURES, Field, Label, MASK, Row, Rows, lane_flag as flag};
use crate::core::processor::accelerated;
use crate::games::cell::bots::race::{
    FAR, LANES, Lanes, Race, contention, distances, least, lowest,
};
use crate::games::cell::bots::{detour, endgame, paths};
use crate::games::cell::{
    Cell, Color, Direction, Moves, NOWHERE, PackedSack, Phase, Profile, Rates, Sack, Status,
    TradeMode, View,
};

const RIVALS: usize = LANES - 1;
/// Steps and marbles are counted in units of this many, so that usual values are near 1.
const UNIT: f32 = 8.0;
/// The most units shown.
const MOST: f32 = 4.0;
/// Steps beyond which a lead, or a lag, makes no difference.
const DECISIVE: f32 = 3.0;
/// The mean of a rate that is uniform from 1 to 2, over its standard deviation.
const RATE_OVER_DEVIATION: f32 = 5.196;
/// Where the groups of numbers start, among the player's own and among a leprechaun's.
const STANDING: usize = 14;
const CONTEST: usize = 15;
const OFFSET: usize = 27;

pub(super) static ENTITIES: Observation = Observation {
    fields: |_| Entities::fields(),
    write: |trade, views, _, into| Entities::observe(trade, views, into),
    network: Some("EntitiesNetwork"),
    runner: Some(Runner::Entities),
};

#[derive(Default)]
pub(crate) struct Entities {
    pub own: [f32; 23],
    /// The features of the leprechauns, nearest first. The rivals are in that order too.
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

#[inline(always)]
fn units(count: impl Into<f64>) -> f32 {
    (count.into() as f32 / UNIT).clamp(-MOST, MOST)
}

#[inline(always)]
fn capped(lead: f32) -> f32 {
    (lead / DECISIVE).clamp(-1.0, 1.0)
}

/// A lead in steps, and whether it wins or ties.
#[inline(always)]
fn race_features(own: i16, rival: i16) -> [f32; 3] {
    [capped((rival - own).into()), flag(own < rival), flag(own == rival)]
}

impl Entities {
    fn fields() -> Vec<Field> {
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
    fn observe(trade: TradeMode, views: &[Option<View>], mut into: Rows) {
        for (row, view) in views.iter().enumerate() {
            let Some(view) = *view else { continue };
            trade.write_mask(view, into.row(row).get(MASK));
            into.row(row).prefetch();
            Self::of(view).write(into.row(row));
        }
    }

    fn write(&self, mut into: Row) {
        into.get(FEATURES).copy_from_slice(&self.own);
        into.get(2).copy_from_slice(self.leprechauns.as_flattened());
        into.get(3).copy_from_slice(&self.leprechaun_mask);
        into.get(4).copy_from_slice(self.rivals.as_flattened());
        into.get(5).copy_from_slice(&self.rival_mask);
        into.get(6).copy_from_slice(self.directions.as_flattened());
        into.get(7).copy_from_slice(self.colors.as_flattened());
        into.get(8).copy_from_slice(self.routes.as_flattened().as_flattened());
        into.get(9).copy_from_slice(self.costs.as_flattened().as_flattened());
    }

    /// Reads the entities from all arrays but the action mask, flat and in the order of their names.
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
        Self::describe(view, true)
    }

    /// Without `with_moves`, it leaves out what only the choice of a move reads: directions and routes.
    pub fn describe(view: View, with_moves: bool) -> Self {
        let mut entities = Self::default();
        entities.fill(view, with_moves);
        entities
    }

    #[inline(never)]
    fn fill(&mut self, view: View, with_moves: bool) {
        accelerated(
            #[inline(always)]
            || {
                let (race, rates) = (Race::new(view), view.rates());
                let arrivals = race.rival_arrivals();
                self.describe_own(view, rates);
                self.describe_standing(view, &race);
                self.describe_colors(view, rates);
                if with_moves {
                    self.describe_directions(view, &race);
                }
                self.describe_rivals(view, &race);
                self.describe_leprechauns(view, &race, &arrivals, rates, with_moves);
                self.describe_contests(view, &race, &arrivals);
            },
        );
    }

    #[inline(always)]
    fn describe_own(&mut self, view: View, rates: Option<Rates>) {
        let (sack, goal) = (&view.sack(), view.settings().goal());
        let turns_left = view.turns_left() as f32;
        self.own[..STANDING].copy_from_slice(&[
            flag(rates.is_some()),
            flag(rates.is_some_and(|rates| can_win(view, &rates))),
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
    #[inline(always)]
    fn describe_standing(&mut self, view: View, race: &Race) {
        let trades = |runner: usize| view.profile(race.seats[runner]).trades;
        let (own, rivals) = (trades(0), (1..race.count).map(trades));
        let share = |count: usize| count as f32 / (view.players() - 1).max(1) as f32;
        let winners = (0..view.players())
            .filter(|&seat| seat != view.player() && view.status(seat) == Status::Won);
        let leader = (1..race.count).rev().max_by_key(|&runner| trades(runner));
        let (sack, goal) = (view.sack().0.map(|count| count as f32), view.settings().goal() as f32);
        // What the next offer will leave to spare after a win, in its standard deviations.
        let spread = sack.iter().map(|count| (count - goal) * (count - goal)).sum::<f32>().sqrt();
        let certainty = RATE_OVER_DEVIATION / endgame::relative_spread(view.settings())
            * (sack.iter().sum::<f32>() - 6.0 * goal)
            / spread.max(1.0);
        self.own[STANDING..].copy_from_slice(&[
            units(own),
            units(rivals.clone().max().unwrap_or(0)),
            units(rivals.clone().map(f32::from).sum::<f32>() / (race.count - 1).max(1) as f32),
            leader.map_or(0.0, |runner| units(least(race.distances(race.runners[runner])).0)),
            share(winners.count()),
            share(rivals.clone().filter(|&theirs| theirs > own).count()),
            share(rivals.filter(|&theirs| theirs == own).count()),
            sack.into_iter().fold(0.0, f32::max) / sack.iter().sum::<f32>().max(1.0),
            capped(certainty),
        ]);
    }

    #[inline(always)]
    fn describe_colors(&mut self, view: View, offer: Option<Rates>) {
        let (terrain, sack, goal) = (view.map().terrain(), view.sack(), view.settings().goal());
        let rates = offer.map_or([1.0; 6], |rates| *rates.get());
        let cheapest = offer.map_or(1.0, |rates| rates.lowest());
        for (c, features) in self.colors.iter_mut().enumerate() {
            let count = sack.0[c] as f32;
            *features = [
                terrain.share[c],
                view.settings().share_of_range(rates[c] - 1.0),
                view.settings().share_of_range(rates[c] - cheapest),
                flag(offer.is_some() && rates[c] == cheapest),
                (count / goal as f32).min(MOST),
                units(count),
                units(2.0 * terrain.run[c]),
            ];
        }
    }

    #[inline(always)]
    fn describe_directions(&mut self, view: View, race: &Race) {
        let (map, here, ground) = (view.map(), view.cell(), ground(view, race));
        let (sack, packed) = (view.sack(), view.packed_sack());
        for (way, features) in Direction::ALL.into_iter().zip(&mut self.directions) {
            let cell = here.step(way);
            let Some(color) = map.color(cell) else { continue };
            let count = sack[color];
            let left =
                PackedSack(packed.0 - u64::from(count == 1) * PackedSack::one(color as usize));
            features[..6].copy_from_slice(&[
                flag(view.legal_moves().contains(way)),
                units(count as f32).min(1.0),
                1.0 / count.max(1) as f32,
                map.surroundings(cell).payable_moves(left).count() as f32 / 6.0,
                centre(view).distance(here) as f32 - centre(view).distance(cell) as f32,
                ground[way as usize],
            ]);
            features[6 + color as usize] = 1.0;
        }
    }

    #[inline(always)]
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
                units(view.profile(race.seats[1 + index]).trades),
                units(rival.row - here.row),
                units(rival.col - here.col),
            ];
        }
    }

    #[inline(always)]
    fn describe_leprechauns(
        &mut self,
        view: View,
        race: &Race,
        arrivals: &Lanes,
        rates: Option<Rates>,
        with_routes: bool,
    ) {
        let (map, here, sack, legal) = (view.map(), view.cell(), &view.sack(), view.legal_moves());
        let (own, side) = (race.distances(here), map.side() as i16);
        let rivals =
            race.rivals().iter().map(|&rival| race.distances(rival)).fold([FAR; LANES], lowest);
        // A trade is about to buy the next route, so then the rates price it, and otherwise scarcity does.
        let (scarcity, least_owned) = (paths::scarcity(sack), sack.least());
        let prices = rates.map_or(scarcity, |rates| paths::premiums(&rates));
        let (mut cheapest, mut beyond) = (ArrayVec::<_, LANES>::new(), ArrayVec::<_, LANES>::new());
        for lane in 0..race.targets {
            let path = paths::cheapest(map, here, race.target(lane), &prices);
            let needs_detour = view.phase() == Phase::Move && !path.is_paid_by(view.packed_sack());
            cheapest.push((path, needs_detour.then_some(beyond.len())));
            beyond.extend(needs_detour.then_some(race.target(lane)));
        }
        let mut detours = [None; LANES];
        if !beyond.is_empty() {
            detour::search_each(view, &beyond, &mut detours);
        }
        for (lane, (path, detour)) in cheapest.into_iter().enumerate() {
            let (target, rival) = (race.target(lane), rivals[lane]);
            let legs = but_for(lane, race.distances(target));
            let is_won = (i16x8::from(legs) + own[lane]).simd_lt(i16x8::from(*arrivals));
            let to_win = is_won.select(i16x8::from(legs), i16x8::splat(FAR)).to_array();
            let onward = |legs: Lanes| units(least(legs).0.min(side));
            let (cost, direct) = (path.cost(), (path.first, here.distance(target)));
            let way = detour.map_or(Some(direct), |at| detours[at]);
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
                onward(legs),
                onward(to_win),
                way.map_or(0.0, |(_, steps)| units(steps - direct.1)),
                off_centre(view, target),
                flag(way.is_some()),
                (0..6).map(|c| cost.0[c] as f32 * scarcity[c]).sum::<f32>().min(1.0),
                (0..6).filter(|&c| cost.0[c] > 0).map(|c| left[c].max(0.0)).fold(1.0, f32::min),
            ]);
            self.leprechauns[lane][OFFSET..]
                .copy_from_slice(&[units(target.row - here.row), units(target.col - here.col)]);
            self.costs[lane] = from_fn(|c| [units(cost.0[c] as f32), left[c]]);
            for (first, route) in
                Direction::ALL.into_iter().zip(&mut self.routes[lane]).filter(|_| with_routes)
            {
                let gain = direct.1 as f32 - here.step(first).distance(target) as f32;
                let is_best = way.is_some_and(|(best, _)| best == first);
                let is_affordable = legal.contains(first)
                    && (is_best
                        || gain > 0.0
                            && (least_owned >= direct.1.into()
                                || fits_after(view, first, target, &prices)));
                *route = [gain, flag(is_affordable), flag(is_best)];
            }
        }
    }

    /// Describes the rivals' likely targets, as far as their cells and their last steps tell.
    #[inline(always)]
    fn describe_contests(&mut self, view: View, race: &Race, arrivals: &Lanes) {
        let mut is_new = i16x8::ZERO;
        for cell in view.new_leprechauns().filter(|&cell| cell != NOWHERE) {
            is_new |= i16x8::from(race.distances(cell)).simd_eq(i16x8::ZERO);
        }
        let mut rivals = ArrayVec::<_, RIVALS>::new();
        for runner in 1..race.count {
            rivals.push(Rival::new(race, runner, view.profile(race.seats[runner]), is_new));
        }
        let pursuers = rivals.iter().map(|rival| rival.pursuit).fold([FAR; LANES], lowest);
        let (own, side) = (race.distances(view.cell()), view.map().side() as i16);
        let own_trades = f32::from(view.profile(view.player()).trades);
        // Each lane is a leprechaun. `first` are the figures of the rival that is nearest to it.
        let (mut first, mut second, mut claims) = ([FAR; LANES], [FAR; LANES], [0i16; LANES]);
        let (mut preference, mut trades) = ([0; LANES], [0.0; LANES]);
        let (mut room, mut rival_onward) = ([2 * side; LANES], [3 * side; LANES]);
        for rival in &rivals {
            let [(least, nearest), (next_least, next)] = rival.nearest;
            let legs = [race.distances(race.target(nearest)), race.distances(race.target(next))];
            for lane in 0..LANES {
                let (steps, is_nearest) = (rival.steps[lane], lane == nearest);
                let (other, leg) =
                    if is_nearest { (next_least, legs[1][lane]) } else { (least, legs[0][lane]) };
                let is_first = steps < first[lane];
                preference[lane] = if is_first { other - steps } else { preference[lane] };
                trades[lane] = if is_first { rival.trades } else { trades[lane] };
                second[lane] = second[lane].min(steps.max(first[lane]));
                first[lane] = first[lane].min(steps);
                claims[lane] += i16::from(steps == least);
                room[lane] = room[lane].min(if other < FAR { leg } else { FAR });
                rival_onward[lane] =
                    rival_onward[lane].min(if other < FAR { other + leg } else { FAR });
            }
        }
        // Each leprechaun adds to the lanes from which it could still be reached in time.
        let mut options = [-0.0f32; LANES];
        for (next, &arrival) in arrivals.iter().enumerate().take(race.targets) {
            let legs = race.distances(race.target(next));
            for lane in 0..LANES {
                let is_open = (lane != next) & (own[lane] + legs[lane] <= arrival);
                options[lane] += if is_open { 1.0 / f32::from(legs[lane]).sqrt() } else { -0.0 };
            }
        }
        let mut columns = [[0.0; LANES]; OFFSET - CONTEST];
        for lane in 0..LANES {
            let [lead, ahead, tie] = race_features(own[lane], pursuers[lane]);
            let of_first = |value: f32| if first[lane] < FAR { value } else { 0.0 };
            let values = [
                lead,
                ahead,
                tie,
                flag(is_new.as_array()[lane] != 0),
                capped((second[lane] - own[lane]).into()),
                of_first(capped(preference[lane].into())),
                of_first(capped(trades[lane] - own_trades)),
                of_first(units(trades[lane])),
                f32::from(claims[lane]) / 2.0,
                units(room[lane]),
                if options[lane] < MOST { options[lane] } else { MOST },
                units(rival_onward[lane]),
            ];
            columns.iter_mut().zip(values).for_each(|(column, value)| column[lane] = value);
        }
        for (lane, features) in self.leprechauns.iter_mut().enumerate().take(race.targets) {
            for (value, column) in features[CONTEST..OFFSET].iter_mut().zip(&columns) {
                *value = column[lane];
            }
        }
    }
}

/// A rival's way to each leprechaun.
struct Rival {
    steps: Lanes,
    /// The same steps, with `FAR` for the leprechauns that the rival has just walked away from.
    pursuit: Lanes,
    /// The steps to the rival's nearest and next nearest leprechauns, with their lanes.
    nearest: [(i16, usize); 2],
    trades: f32,
}

impl Rival {
    #[inline(always)]
    fn new(race: &Race, runner: usize, profile: Profile, is_new: i16x8) -> Self {
        let (cell, steps) = (race.runners[runner], race.distances(race.runners[runner]));
        // A step onto a leprechaun says nothing of the next.
        let mut pursuit = steps;
        if let (Some(way), NOWHERE) = (Moves(profile.last_step).iter().next(), profile.sent_to) {
            let (rows, cols) = way.step();
            let before = i16x8::from(race.distances(Cell::new(cell.row - rows, cell.col - cols)));
            let is_pursued = is_new | before.simd_gt(i16x8::from(steps));
            pursuit = is_pursued.select(i16x8::from(steps), i16x8::splat(FAR)).to_array();
        }
        let nearest = least(steps);
        let nearest = [nearest, least(but_for(nearest.1, steps))];
        Self { steps, pursuit, nearest, trades: profile.trades.into() }
    }
}

/// The steps with `FAR` in one lane.
#[inline(always)]
fn but_for(lane: usize, steps: Lanes) -> Lanes {
    let is_lane = i16x8::from([0, 1, 2, 3, 4, 5, 6, 7]).simd_eq(i16x8::splat(lane as i16));
    is_lane.select(i16x8::splat(FAR), i16x8::from(steps)).to_array()
}

/// Whether the sack pays for the cheapest shortest way that starts with this legal step.
fn fits_after(view: View, first: Direction, target: Cell, prices: &paths::Prices) -> bool {
    let (cell, mut sack) = (view.cell().step(first), view.sack());
    sack.0[view.map().toll(cell)] -= 1;
    cell == target
        || sack.least() >= cell.distance(target).into()
        || paths::cheapest(view.map(), cell, target, prices).fits(&sack)
}

#[inline(always)]
fn centre(view: View) -> Cell {
    let middle = view.map().side() as i16 - 1;
    Cell::new(middle, middle)
}

#[inline(always)]
fn off_centre(view: View, cell: Cell) -> f32 {
    centre(view).distance(cell) as f32 / (view.map().side() - 1) as f32
}

/// For each step, how much nearer than the rivals it brings the player to wherever a leprechaun may appear.
/// The cells sampled lie on a lattice about the centre, which every symmetry keeps.
#[inline(always)]
fn ground(view: View, race: &Race) -> [f32; 6] {
    const RINGS: i16 = 3;
    const SAMPLES: usize = 37;
    /// Their rows and columns, and all ones in the lanes that hold one.
    const LATTICE: [[[i16; LANES]; 3]; SAMPLES.div_ceil(LANES)] = {
        let (mut lattice, mut square, mut sample) = ([[[0; LANES]; 3]; _], 0, 0);
        while sample < SAMPLES {
            let (row, col) = (square / (2 * RINGS + 1) - RINGS, square % (2 * RINGS + 1) - RINGS);
            if (row - col).abs() <= RINGS {
                let (group, lane) = (&mut lattice[sample / LANES], sample % LANES);
                (group[0][lane], group[1][lane], group[2][lane]) = (row, col, -1);
                sample += 1;
            }
            square += 1;
        }
        lattice
    };
    if race.rivals().is_empty() {
        return [0.0; 6];
    }
    let (here, centre) = (view.cell(), centre(view));
    let (pitch, most) =
        (((view.map().side() as i16 - 1) / RINGS).max(1), i16x8::splat(DECISIVE as i16));
    let mut sums = [i16x8::ZERO; 6];
    for [rows, cols, is_sample] in LATTICE {
        let (rows, cols) =
            (i16x8::from(rows) * pitch + centre.row, i16x8::from(cols) * pitch + centre.col);
        let rivals = race.rivals().iter().map(|&rival| distances(rows, cols, rival));
        let rival = rivals.fold(i16x8::splat(i16::MAX), i16x8::min);
        let lead = |cell: Cell| {
            (rival - distances(rows, cols, cell)).min(most).max(-most) & i16x8::from(is_sample)
        };
        let own = lead(here);
        for (sum, way) in sums.iter_mut().zip(Direction::ALL) {
            *sum += lead(here.step(way)) - own;
        }
    }
    sums.map(|sum| f32::from(sum.reduce_add()) / SAMPLES as f32)
}
