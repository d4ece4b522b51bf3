#include "views/common/file_list.h"

#include <QAction>
#include <QBoxLayout>
#include <QListWidget>
#include <QToolButton>
#include <algorithm>

#include "views/common/file_dialog.h"
#include "views/common/text.h"
#include "views/common/widgets.h"

namespace hone {
namespace {

constexpr int kLinesHigh = 4;

}  // namespace

FileList::FileList(std::function<std::filesystem::path()> modelFile, const QString& id, const QString& title,
                   const QString& filter)
    : modelFile_(std::move(modelFile)), list_(new QListWidget), remove_(makeAction(this, "", tr("Remove"))) {
  list_->setObjectName(id);
  list_->setAccessibleName(title);
  list_->setTextElideMode(Qt::ElideMiddle);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list_->setFixedHeight(kLinesHigh * fontMetrics().lineSpacing());
  setFocusProxy(list_);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
  connect(list_, &QListWidget::currentRowChanged, this, &FileList::currentChanged);

  QAction* add = makeAction(this, "", tr("Add…"));
  add->setObjectName(id + "Add");
  remove_->setObjectName(id + "Remove");
  remove_->setEnabled(false);
  connect(add, &QAction::triggered, this, [=, this] { browse(title, filter); });
  connect(remove_, &QAction::triggered, this, [this] {
    QStringList rest = files_;
    rest.removeAll(current());
    setFiles(rest);
  });

  auto* buttons = new QVBoxLayout;
  buttons->addWidget(makeIconButton(add, "add"));
  buttons->addWidget(makeIconButton(remove_, "delete"));
  buttons->addStretch();
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(2);
  row->addWidget(list_);
  row->addLayout(buttons);
}

void FileList::setFiles(const QStringList& files) {
  if (files == files_) {
    return;
  }
  const QString earlier = current();
  files_ = files;
  {
    const QSignalBlocker quiet(list_);
    list_->clear();
    for (const QString& file : files) {
      const std::filesystem::path path = toPath(file);
      const bool isBeside = path.parent_path() == modelFile_().parent_path();
      (new QListWidgetItem(isBeside ? pathText(path.filename()) : file, list_))
          ->setToolTip(plainToolTip(file));
    }
    setCurrent(earlier);
  }
  remove_->setEnabled(!files.isEmpty());
  emit changed();
}

QString FileList::current() const { return files_.value(std::max(list_->currentRow(), 0)); }

void FileList::setCurrent(const QString& file) {
  list_->setCurrentRow(std::max(static_cast<int>(files_.indexOf(file)), 0));
}

void FileList::browse(const QString& title, const QString& filter) {
  const std::filesystem::path beside = files_.isEmpty() ? modelFile_() : toPath(files_.back());
  QFileDialog* dialog =
      makeFileDialog(this, title, pathText(beside.parent_path()), filter + ";;" + tr("All files (*)"));
  dialog->setFileMode(QFileDialog::ExistingFiles);
  connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& added) {
    QStringList all = files_ + added;
    all.removeDuplicates();
    setFiles(all);
    setCurrent(added.value(0));
  });
  present(dialog);
}

}  // namespace hone
