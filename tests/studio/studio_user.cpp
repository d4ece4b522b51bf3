#include "studio/studio_user.h"

#include <QAbstractButton>
#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>
#include <QTreeView>

namespace hone {
namespace {

constexpr int kPatienceMilliseconds = 120'000;

}  // namespace

StudioUser::StudioUser() : window_(std::make_unique<MainWindow>(HONE_BIN_DIR "/hone-worker")) {
  window_->show();
  expect(QTest::qWaitForWindowActive(window_.get()), "the window becomes active");
}

void StudioUser::waitUntil(const char* what, const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, kPatienceMilliseconds)) {
    throw InternalError("gave up waiting until {}; the banner says: {}", what,
                        textOf("bannerDetails").toStdString());
  }
}

void StudioUser::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  // With no window manager, nothing gives the focus back when a dialog closes.
  window_->activateWindow();
  expect(QTest::qWaitForWindowActive(window_.get()), "the window becomes active");
  QTest::keyClick(window_->focusWidget() != nullptr ? window_->focusWidget() : window_.get(), key, modifiers);
}

void StudioUser::click(const QString& button) {
  auto* found = find<QAbstractButton>(button);
  expect(found->isVisible() && found->isEnabled(), button.toStdString() + " can be clicked");
  QTest::mouseClick(found, Qt::LeftButton);
}

void StudioUser::clickRow(const QString& table, int row) {
  auto* view = find<QTreeView>(table);
  const QModelIndex index = view->model()->index(row, 0);
  view->scrollTo(index);
  QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
}

void StudioUser::type(const QString& field, const QString& text) {
  auto* widget = find<QWidget>(field);
  widget->setFocus();
  QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
  QTest::sendKeyEvent(QTest::Click, widget, Qt::Key_unknown, text, {});
  if (QWidget* completions = QApplication::activePopupWidget()) {
    completions->close();
  }
  QTest::keyClick(widget, Qt::Key_Return);
  QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void StudioUser::chooseInFileDialog(const QString& file) {
  expect(find<QFileDialog>()->isVisible(), "a file dialog is up");
  // Typing deselects a suggested file that exists only in an active dialog, which this one is not yet.
  find<QAbstractItemView>("listView")->clearSelection();
  type("fileNameEdit", file);
  expect(window_->findChild<QFileDialog*>() == nullptr, "the dialog took the file");
}

QString StudioUser::textOf(const QString& labelOrEditor) {
  const auto* label = window_->findChild<QLabel*>(labelOrEditor);
  return label != nullptr ? label->text() : find<QPlainTextEdit>(labelOrEditor)->toPlainText();
}

void StudioUser::open(const QString& file) {
  press(Qt::Key_O, Qt::ControlModifier);
  chooseInFileDialog(file);
  waitUntil("opening ends", [this] { return !document().openJob().isRunning(); });
}

void StudioUser::exportTo(const QString& library) {
  click("exportButton");
  chooseInFileDialog(library);
  waitUntil("the export ends", [this] { return !document().exportJob().isRunning(); });
}

void StudioUser::startTuning() {
  press(Qt::Key_3, Qt::ControlModifier);
  click("startTuningButton");
  waitUntil("a trial is shown", [this] { return textOf("trialCount") != "0"; });
}

void StudioUser::close() {
  press(Qt::Key_Q, Qt::ControlModifier);
  expect(!window_->isVisible(), "the window closes at once");
  window_.reset();
}

}  // namespace hone
