/// Output that can be shared out among threads by games.
pub(in crate::batch) trait Split: Send {
    type Part<'p>: Split
    where
        Self: 'p;

    /// Borrows the whole output for a shorter lifetime.
    fn reborrow(&mut self) -> Self::Part<'_>;

    /// Takes away the rows of the first `part` of `whole` games.
    fn split_front(&mut self, part: usize, whole: usize) -> Self;
}

impl<T: Send> Split for &mut [T] {
    type Part<'p>
        = &'p mut [T]
    where
        Self: 'p;

    fn reborrow(&mut self) -> &mut [T] {
        self
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        self.split_off_mut(..self.len() / whole * part).unwrap_or_default()
    }
}

impl<T: Split> Split for Option<T> {
    type Part<'p>
        = Option<T::Part<'p>>
    where
        Self: 'p;

    fn reborrow(&mut self) -> Self::Part<'_> {
        Some(self.as_mut()?.reborrow())
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        self.as_mut().map(|output| output.split_front(part, whole))
    }
}

impl<A: Split, B: Split> Split for (A, B) {
    type Part<'p>
        = (A::Part<'p>, B::Part<'p>)
    where
        Self: 'p;

    fn reborrow(&mut self) -> Self::Part<'_> {
        (self.0.reborrow(), self.1.reborrow())
    }

    fn split_front(&mut self, part: usize, whole: usize) -> Self {
        (self.0.split_front(part, whole), self.1.split_front(part, whole))
    }
}

macro_rules! split_by_field {
    ($type:ident { $($field:ident),+ }) => {
        impl $crate::batch::threads::Split for $type<'_> {
            type Part<'p> = $type<'p> where Self: 'p;

            fn reborrow(&mut self) -> $type<'_> {
                $type { $($field: self.$field.reborrow()),+ }
            }

            fn split_front(&mut self, part: usize, whole: usize) -> Self {
                Self { $($field: self.$field.split_front(part, whole)),+ }
            }
        }
    };
}

pub(in crate::batch) use split_by_field;
