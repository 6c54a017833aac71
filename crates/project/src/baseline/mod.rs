//! `plan --before`: the plan starts from the state that an earlier program would leave.

mod checkout;
pub mod compare;
mod git;
mod unchanged;
