#include "app/studio/banner.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QToolButton>

#include "views/common/widgets.h"

namespace hone {
namespace {

// A longer message would push the workspace out of the window. Copy gives all of it.
constexpr int kMostLines = 6;
constexpr int kMostCharacters = 900;

QString shortened(const QString& text) {
  const QString start = text.section('\n', 0, kMostLines - 1).left(kMostCharacters);
  return start.size() < text.size() ? start + QChar(u'…') : text;
}

}  // namespace

Banner::Banner() : headline_(makeLabel({}, "heading")), details_(makeLabel()), remedy_(new QToolButton) {
  headline_->setObjectName("bannerHeadline");
  details_->setObjectName("bannerDetails");
  remedy_->setObjectName("bannerRemedy");
  remedy_->setToolButtonStyle(Qt::ToolButtonTextOnly);
  auto* text = new QVBoxLayout;
  text->setSpacing(2);
  for (QLabel* label : {headline_, details_}) {
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text->addWidget(label);
  }

  QAction* copy = makeAction(this, "copyMessage", tr("Copy"));
  connect(copy, &QAction::triggered, this, [this] { QGuiApplication::clipboard()->setText(fullText_); });
  QAction* dismiss = makeAction(this, "dismiss", tr("Dismiss"), Qt::Key_Escape);
  connect(dismiss, &QAction::triggered, this, &Banner::hide);

  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(14, 8, 10, 9);
  row->addLayout(text, 1);
  for (QToolButton* button : {remedy_, makeButton(copy), makeButton(dismiss)}) {
    row->addWidget(button);
  }
  hide();
}

void Banner::showProblem(const QString& headline, const Problem& problem, QAction* remedy) {
  present("error",
          problem.internal ? tr("%1. This is a fault in Hone; please report it.").arg(headline) : headline,
          problem.message, remedy);
}

void Banner::showSuccess(const QString& headline, const QString& details) {
  present("success", headline, details, nullptr);
}

void Banner::showNotice(const QString& headline, const QString& details, QAction* remedy) {
  present("notice", headline, details, remedy);
}

void Banner::present(const char* role, const QString& headline, const QString& details, QAction* remedy) {
  setRole(this, role);
  headline_->setText(headline);
  details_->setText(shortened(details));
  fullText_ = headline + '\n' + details;
  for (QAction* earlier : remedy_->actions()) {
    remedy_->removeAction(earlier);  // With two, the button would grow a menu.
  }
  remedy_->setDefaultAction(remedy);
  remedy_->setVisible(remedy != nullptr);
  show();
}

}  // namespace hone
