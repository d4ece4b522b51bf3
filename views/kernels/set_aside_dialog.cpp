#include "views/kernels/set_aside_dialog.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>

#include "driver/model/kernel_key.h"
#include "views/common/text.h"
#include "views/kernels/code_pane.h"

namespace hone {

SetAsideDialog::SetAsideDialog(Document& document, const std::optional<std::string>& task, QWidget* parent)
    : QDialog(parent), document_(document), list_(new QComboBox), text_(new QPlainTextEdit) {
  setWindowTitle(tr("Set-Aside Schedules"));
  resize(560, 420);
  list_->setObjectName("setAsideList");
  list_->setAccessibleName(windowTitle());
  text_->setObjectName("setAsideText");
  text_->setReadOnly(true);
  text_->setFont(codeFont());
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  edit_ = buttons->addButton(tr("Move to the Editor"), QDialogButtonBox::ActionRole);
  edit_->setObjectName("setAsideEdit");
  edit_->setToolTip(tr("It becomes the draft of the kernel that is shown, whose own draft is set aside."));
  edit_->setVisible(task.has_value());
  delete_ = buttons->addButton(tr("Delete"), QDialogButtonBox::ActionRole);
  delete_->setObjectName("setAsideDelete");
  delete_->setAutoDefault(false);
  auto* column = new QVBoxLayout(this);
  column->addWidget(list_);
  column->addWidget(text_, 1);
  column->addWidget(buttons);

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&document, &Document::modelChanged, this, &QDialog::reject);
  connect(list_, &QComboBox::currentIndexChanged, this, &SetAsideDialog::showEntry);
  connect(edit_, &QPushButton::clicked, this, [this, name = task.value_or("")] {
    const ScheduleDraft draft = takeEntry();
    document_.editWork([&](UserWork& work) {
      work.setDraftAside(name);
      work.drafts[name] = draft.text;
    });
    accept();
  });
  connect(delete_, &QPushButton::clicked, this, [this] {
    takeEntry();
    listEntries();
  });
  listEntries();
}

void SetAsideDialog::listEntries() {
  const Project& project = document_.settings();
  const Model& model = *document_.model();
  list_->clear();
  entries_.clear();
  const auto add = [this](const ScheduleDraft& draft, Entry::Place place, const QString& title) {
    entries_.push_back({draft, place});
    list_->addItem(title.arg(toQString(nameInKey(draft.task))));
  };
  for (const ScheduleDraft& draft : project.work.setAside) {
    add(draft, Entry::Place::SetAside, tr("%1: it made way for another schedule"));
  }
  for (const ScheduleDraft& draft : draftsWithNoKernel(project.work, model)) {
    add(draft, Entry::Place::Drafts, tr("%1: a draft for a kernel that the model now lacks"));
  }
  for (const auto& [task, schedule] : project.schedules) {
    if (taskWithKey(model, task) == nullptr) {
      add({task, project.work.textOfKept(task, schedule)}, Entry::Place::Kept,
          tr("%1: kept for a kernel that the model now lacks"));
    }
  }
  text_->setPlaceholderText(entries_.empty()
                                ? tr("A schedule of yours waits here if another takes its place in "
                                     "the editor, or if its kernel is gone.")
                                : QString());
  showEntry();
}

void SetAsideDialog::showEntry() {
  const int row = list_->currentIndex();
  text_->setPlainText(row < 0 ? QString() : toQString(entries_.at(row).draft.text));
  for (QWidget* widget : QList<QWidget*>{list_, edit_, delete_}) {
    widget->setEnabled(row >= 0);
  }
}

ScheduleDraft SetAsideDialog::takeEntry() {
  const int row = list_->currentIndex();
  const Entry entry = entries_.at(row);
  if (entry.place == Entry::Place::Kept) {
    document_.setSchedule(entry.draft.task, std::nullopt);
  } else if (entry.place == Entry::Place::Drafts) {
    document_.editWork([&](UserWork& work) { work.drafts.erase(entry.draft.task); });
  } else {
    document_.editWork(
        [row](UserWork& work) { work.setAside.erase(work.setAside.begin() + row); });  // They are first.
  }
  return entry.draft;
}

}  // namespace hone
