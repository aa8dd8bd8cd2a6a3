from docs.generate import FOLDER, pages

FOLDER.mkdir(exist_ok=True)
for path, text in pages():
    path.write_text(text, encoding="utf-8")
