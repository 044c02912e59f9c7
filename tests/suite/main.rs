//! Tests of the command and the library from outside, in one binary so that they link once.

mod api;
mod architecture;
mod assembling;
mod cases;
mod cli;
mod design;
mod docs;
mod endurance;
mod examples;
mod exchange;
mod integrations;
mod live;
mod lsp;
mod machines;
mod markdown;
mod messages;
mod pictures;
mod placing;
mod random;
mod review;
mod robots;
mod sizing;
mod studies;
mod support;
mod tables;
mod warnings;
