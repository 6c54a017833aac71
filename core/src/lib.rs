//! The core of Ferrule.
