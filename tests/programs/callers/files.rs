// SPDX-License-Identifier: GPL-2.0-only
mod journal {
    use std::io::Write;

    #[inline(never)]
    pub fn append() -> std::io::Result<()> {
        let mut file = std::fs::File::create("data")?;
        file.write_all(b"text")?;
        file.sync_all()
    }
}

fn main() {
    journal::append().unwrap();
}
