//! What a policy file says of itself. Older versions are brought up to date here.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::network::Activation;
use crate::core::error::{Result, ensure, invalid};
use crate::core::named;
use crate::core::text::excerpt;

const FORMAT: &str = "leprechaun-policy";
const VERSIONS: [&str; 4] = ["1", "2", "3", "4"];
/// This version would grow if an observation ever changed under its name.
const OBSERVATION_VERSION: &str = "0";

named! {
    /// How a file's tensors make a network.
    Architecture "architecture" {
        /// Linear layers over the mask and then the other arrays, flat and in the order of their names.
        Perceptron "perceptron",
        /// Linear layers that give the logit of one action from that action's row of the observation.
        RowScorer "row_scorer",
        /// Named layers over sets, which only their game knows how to run.
        Sets "sets",
    }
}

#[derive(Debug, Serialize)]
pub struct Header {
    pub game: String,
    /// The settings that say how the network sees and acts. Only its game reads them.
    pub encoding: Value,
    pub architecture: Architecture,
    pub activation: Activation,
}

type Metadata = HashMap<String, String>;

impl Header {
    pub(super) fn read(mut metadata: Metadata) -> Result<Self> {
        ensure!(
            field(&metadata, "format") == FORMAT,
            "this is not a policy that leprechaun.learn exported"
        );
        for (key, known) in
            [("version", &VERSIONS[..]), ("observation_version", &[OBSERVATION_VERSION])]
        {
            ensure!(
                known.contains(&field(&metadata, key)),
                "its {key} is {}, and this release reads {}",
                excerpt(field(&metadata, key)),
                known.join(", ")
            );
        }
        if field(&metadata, "version") != VERSIONS[VERSIONS.len() - 1] {
            migrate(&mut metadata);
        }
        Ok(Self {
            game: field(&metadata, "game").into(),
            encoding: serde_json::from_str(field(&metadata, "encoding"))
                .map_err(|error| invalid!("its encoding is not JSON: {error}"))?,
            architecture: field(&metadata, "architecture").parse()?,
            activation: field(&metadata, "activation").parse()?,
        })
    }
}

fn field<'a>(metadata: &'a Metadata, key: &str) -> &'a str {
    metadata.get(key).map_or("", String::as_str)
}

/// Up to version 3, each setting was a key of its own, and the observation implied the architecture.
fn migrate(metadata: &mut Metadata) {
    let architecture = match field(metadata, "obs") {
        "entities" => Architecture::Sets,
        "destinations" => Architecture::RowScorer,
        _ => Architecture::Perceptron,
    };
    let setting = |(key, value): (&String, &String)| match key.as_str() {
        "obs" | "trade" | "trader" if !value.is_empty() => Some((key.clone(), json!(value))),
        "talk" | "reports" => Some((key.clone(), json!(value == "true"))),
        "roles" => Some(("control".into(), value.split(',').collect())),
        "ghost_slots" if architecture == Architecture::Perceptron => {
            Some(("max_ghosts".into(), json!(value.parse().unwrap_or(0))))
        }
        _ => None,
    };
    let encoding: Map<_, _> = metadata.iter().filter_map(setting).collect();
    metadata.insert("encoding".into(), Value::Object(encoding).to_string());
    metadata.insert("architecture".into(), architecture.name().into());
}
