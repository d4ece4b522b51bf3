#pragma once

#include <QString>
#include <memory>

#include "app/studio/main_window.h"
#include "support/error.h"

namespace hone {

// For initTestCase(): keeps settings and records away from the user's own, in English and the light theme.
void prepareStudioTests();
// For cleanup(): waits for background work, and forgets settings and default records.
void forgetStudioState();

// Writes a model in ONNX's text syntax, such as "(float[2] x) => (float[2] y) { y = Relu(x) }".
void writeOnnx(const QString& file, const char* text);

// Works the real window by clicks and keys. Anything missing or late throws, which fails the test.
class StudioUser {
 public:
  StudioUser();

  MainWindow& window() { return *window_; }
  Document& document() { return window_->document(); }

  // By object name. Of several, a visible widget comes first.
  template <typename Object>
  Object* find(const QString& id = {}) {
    Object* found = nullptr;
    for (Object* candidate : window_->findChildren<Object*>(id)) {
      found = found == nullptr || (!isShown(found) && isShown(candidate)) ? candidate : found;
    }
    expect(found != nullptr, "the window has " + id.toStdString());
    return found;
  }

  void waitUntil(const char* what, const std::function<bool()>& condition);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});  // In the open dialog, if there is one.
  void click(const QString& button);
  void clickRow(const QString& table, int row);
  void choose(const QString& action);                    // Clicks through the menus that lead to it.
  void chooseItem(const QString& comboBox, int index);   // By arrow keys.
  void fill(const QString& field, const QString& text);  // Replaces its text.
  void type(const QString& field, const QString& text);  // Replaces its text, and presses Return.
  void chooseInFileDialog(const QString& file);
  void addFile(const QString& list, const QString& file);  // To a FileList. It waits for any reopening.
  QString textOf(const QString& labelOrEditor);

  void open(const QString& file);  // Returns once the attempt has ended, either way.
  void waitUntilOpen();            // And until the schedules are chosen.
  void close();

 private:
  static bool isShown(const QObject* object);

  std::unique_ptr<MainWindow> window_;
};

}  // namespace hone
