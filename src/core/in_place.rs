/// Implements `Clone` with a `clone_from` that keeps each field's memory, as a derived one does not.
macro_rules! clone_in_place {
    ($type:ident $(<$parameter:ident: $bound:path>)? { $($field:ident),+ $(,)? }) => {
        impl$(<$parameter: $bound>)? Clone for $type$(<$parameter>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}

pub(crate) use clone_in_place;
