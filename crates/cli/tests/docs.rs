//! The generated pages of the manual say what the program says.

mod common;

#[test]
fn generated_pages_are_current() {
    for (name, text) in report::reference::pages(&project::internal::schema()) {
        let path = common::repository().join("docs").join(name);
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            std::fs::write(&path, &text).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == text,
            "docs/{name} is stale: its first lines say how to refresh it"
        );
    }
}
