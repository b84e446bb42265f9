//! Columns for a terminal.

use unicode_width::UnicodeWidthStr;

/// For [`table`]: no column is aligned right.
pub(crate) const ALL_LEFT: usize = usize::MAX;

/// In a terminal's columns.
pub(crate) fn width(text: &str) -> usize {
    text.width()
}

/// At most `columns` wide, with an ellipsis where it is cut.
pub(crate) fn shortened(text: &str, columns: usize) -> String {
    if width(text) <= columns {
        return text.into();
    }
    let mut kept = String::new();
    for letter in text.chars() {
        kept.push(letter);
        if width(&kept) >= columns {
            kept.pop();
            break;
        }
    }
    kept + "…"
}

/// Each column is padded to its widest cell. Those from `first_right_aligned` on are aligned right.
pub fn table(rows: &[Vec<String>], first_right_aligned: usize) -> String {
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (column, cell) in row.iter().enumerate() {
            widths[column] = widths[column].max(width(cell));
        }
    }
    let mut out = String::new();
    for row in rows {
        let mut cells = Vec::new();
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(widths[column] - width(cell));
            cells.push(if column < first_right_aligned {
                format!("{cell}{padding}")
            } else {
                format!("{padding}{cell}")
            });
        }
        let line = cells.join("  ");
        // GitHub obeys a line of the log that starts with `::`, however it is indented.
        out += if line.trim_start().starts_with("::") { " \\" } else { "  " };
        out += line.trim_end();
        out.push('\n');
    }
    out
}

pub(crate) fn bullets(lines: &[String]) -> String {
    lines.iter().map(|line| format!("  - {line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_and_combining_letters_keep_the_columns_straight() {
        let rows = [["小道具", "1"], ["cafe\u{301}", "22"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows, 1), "  小道具   1\n  cafe\u{301}    22\n");
    }

    #[test]
    fn shortening_counts_columns() {
        assert_eq!(shortened("小道具", 6), "小道具");
        assert_eq!(shortened("小道具", 5), "小道…");
    }
}
