use crate::cell::{Rates, Sack, Trade, View, best_trade};

/// The trade made for those who leave trading to the engine.
#[inline]
pub fn auto_trade(view: View, rates: &Rates) -> Trade {
    best_trade(view.sack(), rates, &reserves(view), view.settings().goal())
}

/// Marbles for the walk to the next leprechaun: more of a colour that is common or comes in
/// long runs, but never so many that nothing is left to invest.
#[inline]
fn reserves(view: View) -> Sack {
    let (side, terrain) = (view.map().side() as f32, view.map().terrain());
    let wanted: [f32; 6] =
        std::array::from_fn(|c| side * terrain.share[c] + 2.0 * terrain.run[c].min(side));
    let scale = (0.6 * view.sack().total() as f32 / wanted.iter().sum::<f32>()).min(1.0);
    Sack(wanted.map(|count| (count * scale + 0.5) as i64))
}
