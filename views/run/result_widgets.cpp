#include "views/run/result_widgets.h"

#include <QAction>
#include <QGridLayout>
#include <QLabel>
#include <QToolButton>

#include "views/common/document.h"
#include "views/common/icons.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {

QLabel* makeParagraph(const QString& id, const char* role) {
  QLabel* label = makeLabel({}, role);
  label->setObjectName(id);
  label->setWordWrap(true);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  label->setMinimumWidth(1);  // A long name must not widen the dialog.
  return label;
}

QString formatValue(double value, int digits) { return QLocale().toString(value, 'g', digits); }

ResultFigure::ResultFigure(const char* id, const QString& caption)
    : value_(makeLabel({}, "figure")), note_(makeParagraph({}, "muted")) {
  value_->setObjectName(id);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(makeLabel(caption, "muted"));
  column->addWidget(value_);
  column->addWidget(note_, 1);
  note_->setAlignment(Qt::AlignTop);
}

void ResultFigure::setValue(const QString& value, const QString& note) {
  value_->setText(value.isEmpty() ? QStringLiteral("—") : value);
  note_->setText(note);
}

Verdict::Verdict(Document& document, const QString& id)
    : icon_(new QToolButton),
      headline_(makeParagraph(id, "heading")),
      details_(makeParagraph(id + "Details")) {
  // A button draws its icon anew in each theme, which a label's pixmap would not.
  icon_->setAutoRaise(true);
  icon_->setFocusPolicy(Qt::NoFocus);
  icon_->setAttribute(Qt::WA_TransparentForMouseEvents);
  QAction* show = makeAction(this, "", tr("Show the Node"));
  show->setIcon(icon("graph"));
  showNode_ = makeButton(show);
  showNode_->setObjectName(id + "Node");
  connect(show, &QAction::triggered, this, [this, &document] {
    const Divergence divergence = divergence_.value();
    document.selection().selectStep(divergence.step);
    document.selection().showNode(divergence.node.value());
    window()->close();  // It lies over the graph, and keeps its results.
  });

  auto* grid = new QGridLayout(this);
  grid->setContentsMargins({});
  grid->setSpacing(2);
  grid->addWidget(icon_, 0, 0);
  grid->addWidget(headline_, 0, 1);
  grid->addWidget(details_, 1, 1);
  grid->addWidget(showNode_, 2, 1, Qt::AlignLeft);
  grid->setColumnStretch(1, 1);
}

void Verdict::showAgreement(const QString& headline, const Verification& verification) {
  if (verification.fromUnoptimised) {
    fill("check", tr("Each kernel agrees with its reference"),
         tr("The model rounds, and an output is up to %1 from the unoptimised graph's.")
             .arg(formatValue(verification.fromUnoptimised->maxError, 3)));
    return;
  }
  double largest = 0;
  for (const std::optional<Difference>& output : verification.outputs) {
    largest = std::max(largest, output ? output->maxError : 0);
  }
  fill("check", headline, tr("The largest error is %1.").arg(formatValue(largest, 3)));
}

void Verdict::showDivergence(const QString& headline, const Divergence& divergence) {
  fill("error", headline, explain(divergence));
  divergence_ = divergence;
  showNode_->setVisible(divergence.node.has_value());
}

void Verdict::showNotice(const QString& headline, const QString& details) { fill("info", headline, details); }

void Verdict::fill(const char* iconName, const QString& headline, const QString& details) {
  icon_->setIcon(icon(iconName));
  headline_->setText(headline);
  details_->setText(details);
  showNode_->hide();
}

QString Verdict::explain(const Divergence& divergence) {
  const Difference& difference = divergence.difference;
  const QString node = tr("Node %1 (%2) differs in %3 of %4 elements. The worst is %5, and should be %6.")
                           .arg(toQString(divergence.nodeName), toQString(divergence.op),
                                QLocale().toString(qint64{difference.mismatches}),
                                QLocale().toString(qint64{difference.elements}),
                                formatValue(difference.actual), formatValue(difference.expected));
  const QString pass = toQString(divergence.pass + (divergence.rule.empty() ? "" : " / " + divergence.rule));
  switch (divergence.stage) {
    case Divergence::Stage::Import:
      return tr("The graph as imported, before any pass, already disagrees. Check that the expected outputs "
                "come from this model and these inputs.") +
             '\n' + node;
    case Divergence::Stage::Pass:
      return tr("The first pass that diverges is %1.").arg(pass) + '\n' + node;
    case Divergence::Stage::Kernel:
      return tr("Every pass agrees. The first kernel that diverges is %1, so its schedule or code is wrong.")
                 .arg(toQString(divergence.kernel)) +
             '\n' + node;
    case Divergence::Stage::OtherLibrary:
      return tr("Every pass agrees, but the library's kernels are not this model's.");
    case Divergence::Stage::Rounding:
      break;
  }
  return tr("No pass or kernel diverges by itself. Their rounding errors together exceed the tolerance.");
}

}  // namespace hone
