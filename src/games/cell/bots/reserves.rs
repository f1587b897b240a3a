use crate::games::cell::{Access, Rates, Sack, Trade, View, best_trade};

/// The trade made for those who leave trading to the engine.
#[inline(always)]
pub fn auto_trade(view: View<impl Access>, rates: &Rates) -> Trade {
    best_trade(&view.sack(), rates, &reserves(view), view.settings().goal())
}

/// Marbles for the walk to the next leprechaun: more of a colour that is common or comes in long
/// runs, and more where lost races make walks long, but never so many that little is left to invest.
#[inline(always)]
fn reserves(view: View<impl Access>) -> Sack {
    let (side, terrain) = (view.map().side() as f32, view.map().terrain());
    let wanted: [f32; 6] = std::array::from_fn(|c| 2.0 * side * terrain.share[c] + terrain.run[c]);
    let contention = 1.0 + 1.5 * view.rival_count() as f32 / view.leprechauns().len().max(1) as f32;
    let scale = contention.min(0.45 * view.marbles() as f32 / wanted.iter().sum::<f32>());
    Sack(std::array::from_fn(|c| (wanted[c] * scale + 0.5) as i64))
}
