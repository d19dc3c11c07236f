//! A bar on the terminal, for work that turns out to take long. It disappears when dropped.

#[cfg(feature = "cli")]
pub struct Progress(indicatif::ProgressBar);

#[cfg(feature = "cli")]
impl Progress {
    const DELAY: std::time::Duration = std::time::Duration::from_millis(500);

    pub fn new(steps: usize) -> Progress {
        let style = indicatif::ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")
            .expect("the template is valid");
        let bar = indicatif::ProgressBar::with_draw_target(
            Some(steps as u64),
            indicatif::ProgressDrawTarget::hidden(),
        );
        Progress(bar.with_style(style).with_finish(indicatif::ProgressFinish::AndClear))
    }

    pub fn advance(&self) {
        if self.0.is_hidden() && self.0.elapsed() > Progress::DELAY {
            self.0.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        self.0.inc(1);
    }
}

#[cfg(not(feature = "cli"))]
pub struct Progress;

#[cfg(not(feature = "cli"))]
impl Progress {
    pub fn new(_: usize) -> Progress {
        Progress
    }

    pub fn advance(&self) {}
}
