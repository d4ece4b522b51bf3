#pragma once

#include <QString>
#include <memory>

#include "app/studio/main_window.h"
#include "support/error.h"

namespace hone {

// Works the real window by clicks and keys. Anything missing or late throws, which fails the test.
class StudioUser {
 public:
  StudioUser();

  MainWindow& window() { return *window_; }
  Document& document() { return window_->document(); }

  template <typename Widget>
  Widget* find(const QString& id = {}) {
    auto* widget = window_->findChild<Widget*>(id);
    expect(widget != nullptr, "the window has " + id.toStdString());
    return widget;
  }

  void waitUntil(const char* what, const std::function<bool()>& condition);
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void click(const QString& button);
  void clickRow(const QString& table, int row);
  void type(const QString& field, const QString& text);
  void chooseInFileDialog(const QString& file);
  QString textOf(const QString& labelOrEditor);

  void open(const QString& file);  // Returns once the attempt has ended, either way.
  void exportTo(const QString& library);
  void startTuning();  // Returns once a trial has been plotted.
  void close();

 private:
  std::unique_ptr<MainWindow> window_;
};

}  // namespace hone
