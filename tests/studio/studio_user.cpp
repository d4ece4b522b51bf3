#include "studio/studio_user.h"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QMenuBar>
#include <QStandardPaths>
#include <QTest>

#include "app/studio/application.h"
#include "common/text_model.h"
#include "support/files.h"
#include "views/common/text.h"

namespace hone {
namespace {

constexpr int kPatienceMilliseconds = 120'000;

void deleteClosedDialogs() { QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete); }

// With no window manager, nothing moves the focus when a dialog opens or closes.
void activate(QWidget* window) {
  window->activateWindow();
  expect(QTest::qWaitForWindowActive(window), "the window becomes active");
}

// The entries to click, from one in `parent` down to the action called `id`.
QList<QAction*> pathTo(const QWidget& parent, const QString& id) {
  for (QAction* action : parent.actions()) {
    if (!action->isVisible()) {
      continue;
    }
    if (action->objectName() == id) {
      return {action};
    }
    if (const QList<QAction*> rest =
            action->menu() != nullptr ? pathTo(*action->menu(), id) : QList<QAction*>();
        !rest.isEmpty()) {
      return QList{action} + rest;
    }
  }
  return {};
}

}  // namespace

void prepareStudioTests() {
  QStandardPaths::setTestModeEnabled(true);
  QApplication::setApplicationName(QStringLiteral("hone-test-%1").arg(QApplication::applicationPid()));
  QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
  QLocale::setDefault(QLocale::c());
  chooseLanguage("en");
  chooseTheme(ThemeName::Light);
  setUpApplication();
}

void forgetStudioState() {
  waitForBackgroundWork();
  expect(QStandardPaths::isTestModeEnabled(), "prepareStudioTests() came first");
  for (const auto location :
       {QStandardPaths::AppConfigLocation, QStandardPaths::AppDataLocation, QStandardPaths::CacheLocation}) {
    QDir(QStandardPaths::writableLocation(location)).removeRecursively();
  }
}

void writeOnnx(const QString& file, const char* text) { writeFile(toPath(file), testing::modelBytes(text)); }

StudioUser::StudioUser() : window_(std::make_unique<MainWindow>(HONE_BIN_DIR "/hone-worker")) {
  window_->show();
  activate(window_.get());
}

bool StudioUser::isShown(const QObject* object) {
  return object->isWidgetType() && static_cast<const QWidget*>(object)->isVisible();
}

void StudioUser::waitUntil(const char* what, const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, kPatienceMilliseconds)) {
    throw InternalError("gave up waiting until {}; the banner says: {}", what,
                        textOf("bannerDetails").toStdString());
  }
}

void StudioUser::press(Qt::Key key, Qt::KeyboardModifiers modifiers) {
  QWidget* top =
      QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : window_.get();
  activate(top);
  QTest::keyClick(top->focusWidget() != nullptr ? top->focusWidget() : top, key, modifiers);
  deleteClosedDialogs();
}

void StudioUser::click(const QString& button) {
  auto* found = find<QAbstractButton>(button);
  expect(found->isVisible() && found->isEnabled(), button.toStdString() + " can be clicked");
  // A check box takes clicks only on its box and text.
  const QPoint spot(found->inherits("QCheckBox") || found->inherits("QRadioButton") ? 8 : found->width() / 2,
                    found->height() / 2);
  QTest::mouseClick(found, Qt::LeftButton, {}, spot);
  deleteClosedDialogs();
}

void StudioUser::clickRow(const QString& table, int row) {
  auto* view = find<QAbstractItemView>(table);
  const QModelIndex index = view->model()->index(row, 0);
  expect(view->isVisible() && index.isValid(), table.toStdString() + " shows that row");
  view->scrollTo(index);
  QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(index).center());
}

void StudioUser::choose(const QString& action) {
  activate(window_.get());
  QMenuBar* bar = window_->menuBar();
  const QList<QAction*> path = pathTo(*bar, action);
  expect(!path.isEmpty() && path.last()->isEnabled(), "a menu offers " + action.toStdString());
  QTest::mouseClick(bar, Qt::LeftButton, {}, bar->actionGeometry(path[0]).center());
  for (qsizetype i = 1; i < path.size(); ++i) {
    QMenu* menu = path[i - 1]->menu();
    waitUntil("the menu opens", [menu] { return menu->isVisible(); });
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(path[i]).center());
  }
}

void StudioUser::chooseItem(const QString& comboBox, int index) {
  auto* box = find<QComboBox>(comboBox);
  for (int presses = 0; box->currentIndex() != index; ++presses) {
    expect(presses < box->count(), comboBox.toStdString() + " offers that item");
    QTest::keyClick(box, box->currentIndex() < index ? Qt::Key_Down : Qt::Key_Up);
  }
}

void StudioUser::fill(const QString& field, const QString& text) {
  auto* widget = find<QWidget>(field);
  expect(widget->isEnabled(), field.toStdString() + " takes typing");
  widget->setFocus();
  QTest::keyClick(widget, Qt::Key_A, Qt::ControlModifier);
  if (text.isEmpty()) {
    QTest::keyClick(widget, Qt::Key_Delete);
  } else {
    QTest::sendKeyEvent(QTest::Click, widget, Qt::Key_unknown, text, {});
  }
  if (QWidget* completions = QApplication::activePopupWidget()) {
    completions->close();
  }
}

void StudioUser::type(const QString& field, const QString& text) {
  fill(field, text);
  QTest::keyClick(find<QWidget>(field), Qt::Key_Return);
  deleteClosedDialogs();
}

void StudioUser::chooseInFileDialog(const QString& file) {
  expect(find<QFileDialog>()->isVisible(), "a file dialog is up");
  // Typing deselects a suggested file that exists only in an active dialog, which this one is not yet.
  find<QFileDialog>()->findChild<QAbstractItemView*>("listView")->clearSelection();
  type("fileNameEdit", file);
  expect(window_->findChild<QFileDialog*>() == nullptr, "the dialog took the file");
  QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall);
}

void StudioUser::addFile(const QString& list, const QString& file) {
  click(list + "AddButton");
  chooseInFileDialog(file);
  waitUntilOpen();
}

QString StudioUser::textOf(const QString& labelOrEditor) {
  const QWidget* widget = find<QWidget>(labelOrEditor);
  const QVariant plain = widget->property("plainText");
  return (plain.isValid() ? plain : widget->property("text")).toString();
}

void StudioUser::open(const QString& file) {
  press(Qt::Key_O, Qt::ControlModifier);
  chooseInFileDialog(file);
  waitUntilOpen();
}

void StudioUser::waitUntilOpen() {
  waitUntil("opening ends", [this] {
    const ModelPtr& model = document().model();
    return !document().openJob().isRunning() &&
           (!model || document().schedules().size() == model->tasks.size());
  });
}

void StudioUser::close() {
  press(Qt::Key_Q, Qt::ControlModifier);
  expect(!window_->isVisible(), "the window closes at once");
  window_.reset();
}

}  // namespace hone
