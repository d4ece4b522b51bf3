#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>
#include <QMessageBox>
#include <QSettings>

#include "app/studio/application.h"
#include "app/studio/banner.h"
#include "app/studio/help.h"
#include "app/studio/main_window.h"
#include "app/studio/workspace_stack.h"
#include "views/common/icons.h"
#include "views/common/settings.h"
#include "views/common/widgets.h"
#include "views/run/export_dialog.h"
#include "views/run/precision_dialog.h"
#include "views/run/run_dialog.h"

namespace hone {
namespace {

QMenu* addMenu(QMenuBar* bar, const char* id, const QString& title) {
  QMenu* menu = bar->addMenu(title);
  menu->setObjectName(id);
  return menu;
}

QAction* addChoice(QMenu* menu, QActionGroup* group, const QByteArray& id, const QString& text, bool chosen) {
  QAction* action = makeAction(group, id.constData(), text);
  action->setCheckable(true);
  action->setChecked(chosen);
  menu->addAction(group->addAction(action));
  return action;
}

}  // namespace

void MainWindow::makeActions() {
  const auto make = [this](const char* id, const QString& text, const QKeySequence& keys,
                           const char* iconName, const std::function<void()>& act) {
    QAction* action = makeAction(this, id, text, keys);
    action->setIcon(iconName != nullptr ? icon(iconName) : QIcon());
    connect(action, &QAction::triggered, this, act);
    return action;
  };
  open_ = make("open", tr("&Open…"), QKeySequence::Open, "open", [this] { files_.askForFile(); });
  reload_ = make("reload", tr("&Reload"), Qt::CTRL | Qt::Key_R, "refresh", [this] { files_.reload(); });
  close_ = make("closeModel", tr("&Close"), Qt::CTRL | Qt::Key_W, nullptr, [this] { files_.close(); });
  save_ = make("saveProject", tr("&Save Project"), QKeySequence::Save, "save", [this] { files_.save(); });
  saveAs_ = make("saveProjectAs", tr("Save Project &As…"), Qt::CTRL | Qt::SHIFT | Qt::Key_S, nullptr,
                 [this] { files_.saveAs(); });
  settings_ = make("modelSettings", tr("Model Se&ttings…"), Qt::CTRL | Qt::Key_I, "settings",
                   [this] { files_.editSettings(); });
  mendSettings_ =
      make("mendSettings", tr("Change Settings…"), {}, nullptr, [this] { files_.mendSettings(); });
  run_ = make("runModel", tr("&Run Model…"), Qt::Key_F9, "run", [this] { showRunDialog(document_, this); });
  measure_ = make("measureProfile", tr("&Measure Kernel Times"), Qt::SHIFT | Qt::Key_F9, "timer",
                  [this] { document_.profiler().measure(); });
  precision_ = make("precision", tr("&Precision…"), Qt::CTRL | Qt::Key_F9, nullptr,
                    [this] { JobDialog::bringUp<PrecisionDialog>(document_, this); });
  export_ = make("export", tr("&Export Library…"), Qt::CTRL | Qt::Key_E, "export",
                 [this] { showExportDialog(document_, this); });
}

void MainWindow::addMenus() {
  addFileMenu();
  addViewMenu();
  addRunMenu();
  for (const WorkspaceStack::Page& page : workspaces_->pages()) {
    menuBar()->addMenu(page.menu);
  }
  addHelpMenu();
}

void MainWindow::addFileMenu() {
  QMenu* file = addMenu(menuBar(), "fileMenu", tr("&File"));
  file->addAction(open_);
  QMenu* recent = file->addMenu(tr("Open Rece&nt"));
  recent->setObjectName("recentMenu");
  file->addActions({reload_, close_});
  file->addSeparator();
  file->addActions({settings_, save_, saveAs_});
  file->addSeparator();
  file->addAction(export_);
  file->addSeparator();
  file->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &MainWindow::close);

  connect(file, &QMenu::aboutToShow, this, [this, recent] {
    recent->clear();
    for (const QString& path : recentFiles()) {
      recent->addAction(QString(path).replace('&', "&&"), this, [this, path] { openFile(path); });
    }
    recent->setEnabled(!recent->isEmpty());
    recent->addSeparator();
    recent->addAction(tr("Clear List"), this, &clearRecentFiles);
  });
}

void MainWindow::addViewMenu() {
  QMenu* view = addMenu(menuBar(), "viewMenu", tr("&View"));
  for (const WorkspaceStack::Page& page : workspaces_->pages()) {
    view->addAction(page.choose);
  }
  view->addSeparator();
  view->addActions({showProblems_, showLog_});
  QMenu* panels = view->addMenu(tr("&Panels"));
  panels->setObjectName("panelsMenu");
  QAction* nextPanel = makeAction(this, "nextPanel", tr("&Next Panel"), Qt::Key_F6);
  QAction* reset = makeAction(this, "resetLayout", tr("&Reset Layout"));
  view->addActions({nextPanel, reset});
  view->addSeparator();
  addThemeMenu(view);
  addLanguageMenu(view);

  const auto followPage = [=, this] {
    const Workspace* page = workspaces_->current();
    panels->clear();
    for (const Dock* dock : page != nullptr ? page->docks() : QList<Dock*>()) {
      panels->addAction(dock->toggleViewAction());
    }
    for (QAction* action : {panels->menuAction(), nextPanel, reset}) {
      action->setEnabled(page != nullptr);
    }
  };
  followPage();
  connect(workspaces_, &WorkspaceStack::currentChanged, this, followPage);
  connect(nextPanel, &QAction::triggered, this, [this] { workspaces_->current()->focusNextPanel(); });
  connect(reset, &QAction::triggered, this, [this] { workspaces_->current()->resetLayout(); });
}

void MainWindow::addThemeMenu(QMenu* view) {
  QMenu* menu = view->addMenu(tr("T&heme"));
  auto* group = new QActionGroup(this);
  connect(addChoice(menu, group, "lightTheme", tr("&Light"), !theme().dark), &QAction::triggered, this,
          [] { chooseTheme(ThemeName::Light); });
  connect(addChoice(menu, group, "darkTheme", tr("&Dark"), theme().dark), &QAction::triggered, this,
          [] { chooseTheme(ThemeName::Dark); });
}

void MainWindow::addLanguageMenu(QMenu* view) {
  QMenu* menu = view->addMenu(tr("&Language"));
  auto* group = new QActionGroup(this);
  // Each language is named in itself, for whoever cannot read the current one.
  const std::pair<QString, QString> languages[] = {
      {"", tr("As the System")}, {"en", "English"}, {"zh_CN", "简体中文"}, {"zh_TW", "繁體中文"}};
  for (const auto& [code, name] : languages) {
    QAction* action = addChoice(menu, group, "language:" + code.toLatin1(), name, code == chosenLanguage());
    connect(action, &QAction::triggered, this, [this, language = code] {
      chooseLanguage(language);
      banner_->showNotice(tr("The language changes the next time Hone starts"), translationNote(), nullptr);
    });
  }
}

void MainWindow::addRunMenu() {
  QMenu* run = addMenu(menuBar(), "runMenu", tr("&Run"));
  run->addActions({run_, measure_, precision_});
  run->addSeparator();
  QAction* stop = makeAction(this, "stopAllJobs", tr("Stop &All Jobs"), Qt::CTRL | Qt::Key_Period);
  run->addAction(stop);
  connect(stop, &QAction::triggered, &document_.jobs(), &JobTracker::stopAll);
}

void MainWindow::addHelpMenu() {
  QMenu* help = addMenu(menuBar(), "helpMenu", tr("&Help"));
  QAction* keys = makeAction(this, "showKeys", tr("&Keyboard Shortcuts"), Qt::Key_F1);
  QAction* about = makeAction(this, "about", tr("&About Hone"));
  help->addActions({keys, about});
  connect(keys, &QAction::triggered, this, [this] { showShortcuts(this); });
  connect(about, &QAction::triggered, this, [this] { showAbout(this); });
}

}  // namespace hone
