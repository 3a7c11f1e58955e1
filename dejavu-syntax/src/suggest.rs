//! Hints for misspelt names.

/// A hint that offers the candidate which `name` most likely misspells.
pub fn did_you_mean<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    const LONGEST: usize = 64;
    let tolerance = (name.len() / 3).min(2);
    let close = candidates
        .filter(|other| name.len() <= LONGEST && other.len().abs_diff(name.len()) <= tolerance)
        .map(|other| (strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= tolerance);
    close.min().map(|(_, other)| format!("did you mean `{other}`?"))
}
