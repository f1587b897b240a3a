/// Declares an enum whose variants users choose by name. The first is the default.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident $label:literal { $($(#[$about:meta])* $variant:ident $name:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $type { #[default] $($(#[$about])* #[serde(rename = $name)] $variant),+ }

        impl $type {
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];
            pub const NAMES: [&'static str; Self::ALL.len()] = [$($name),+];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                let found = Self::ALL.into_iter().find(|value| value.name() == name);
                found.ok_or_else(|| $crate::core::error::invalid!("{} must be one of {}, not {name:?}", $label, Self::NAMES.join(", ")))
            }
        }
    };
}

pub(crate) use named;
