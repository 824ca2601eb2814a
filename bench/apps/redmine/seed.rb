# Run by `rails runner`, with the administrator's password as its argument.
Redmine::DefaultData::Loader.load('en')
Setting.app_title = 'Larkspur Tracker'
Setting.login_required = '1'
Setting.gravatar_enabled = '0'
Setting.notified_events = []

PEOPLE = ['Priya Raman', 'Tomas Novak', 'Grace Okafor', 'Liam Chen', 'Sofia Marquez', 'Jonas Weber'].freeze
TOPICS = {
  'Web Shop' => ['checkout page', 'basket totals', 'voucher codes', 'product search', 'order emails', 'gift cards',
                 'address form', 'payment retry', 'wish list', 'image gallery'],
  'Warehouse App' => ['barcode scanner', 'pick list', 'stock count', 'label printing', 'returns intake',
                      'bin transfer', 'courier manifest', 'shift report', 'pallet map', 'offline sync'],
  'Finance Portal' => ['invoice export', 'VAT summary', 'expense claims', 'bank import', 'credit notes',
                       'supplier ledger', 'dunning letters', 'budget view', 'audit trail', 'currency rates']
}.freeze
SUBJECTS = {
  'Bug' => ['%s fails on Safari', '%s shows wrong figures', '%s times out under load'],
  'Feature' => ['Add filters to %s', 'Redesign %s', 'Translate %s into German'],
  'Support' => ['Question about %s', 'Training needed on %s']
}.freeze
STATUSES = ['New', 'New', 'New', 'In Progress', 'In Progress', 'Resolved', 'Feedback', 'Closed'].freeze
DICE = Random.new(7)

def pick(choices)
  choices.to_a.sample(random: DICE)
end

def add_user(name)
  first, last = name.split
  user = User.new(firstname: first, lastname: last, mail: "#{first.downcase}@larkspur.test")
  user.login = first.downcase
  user.random_password
  user.tap(&:save!)
end

def add_project(name, users)
  project = Project.create!(name: name, identifier: name.parameterize, description: "Work on the #{name}.")
  project.enabled_module_names = %w[issue_tracking time_tracking wiki news documents files calendar gantt]
  project.trackers = Tracker.all
  Wiki.find_or_create_by!(project: project) { |wiki| wiki.start_page = 'Wiki' }
  users.each_with_index do |user, index|
    Member.create!(project: project, user: user, roles: [Role.find_by_name(index.zero? ? 'Manager' : 'Developer')])
  end
  %w[1.0 1.1 2.0].each_with_index do |version, index|
    Version.create!(project: project, name: version, effective_date: Date.new(2027, 1 + 2 * index, 15))
  end
  %w[Backend Frontend Operations].each { |category| IssueCategory.create!(project: project, name: category) }
  project.reload
end

def unused_subject(project)
  loop do
    tracker = pick(%w[Bug Bug Feature Support])
    subject = (pick(SUBJECTS[tracker]) % pick(TOPICS[project.name])).upcase_first
    return [tracker, subject] unless Issue.exists?(subject: subject)
  end
end

def add_issue(number, project, users)
  tracker, subject = unused_subject(project)
  issue = Issue.new(
    project: project, tracker: Tracker.find_by_name(tracker), subject: subject,
    description: "Reported by the #{pick(%w[Leeds Porto Gdansk])} office. #{subject}. See ticket LK-#{4000 + number}.",
    author: pick(users), assigned_to: pick(users + [nil]), priority: pick(IssuePriority.all),
    fixed_version: pick(project.versions.to_a + [nil]), category: pick(project.issue_categories),
    start_date: Date.new(2026, 10, 1) + number / 3, due_date: Date.new(2026, 12, 1) + DICE.rand(70),
    estimated_hours: 1 + DICE.rand(16)
  )
  issue.status = IssueStatus.find_by_name(pick(STATUSES))
  issue.tap(&:save!)
end

def log_time(issue, user)
  TimeEntry.create!(
    project: issue.project, issue: issue, user: user, author: user, hours: (1 + DICE.rand(24)) * 0.25,
    spent_on: Date.new(2026, 10, 1) + DICE.rand(80), activity: pick(TimeEntryActivity.all),
    comments: pick(%w[Analysis Coding Review Testing])
  )
end

ActiveRecord::Base.transaction do
  admin = User.find_by_login('admin')
  admin.password = admin.password_confirmation = ARGV.fetch(0)
  admin.must_change_passwd = false
  admin.save!
  admin.pref.update!(auto_watch_on: []) # or every edit would also add a watcher
  User.current = admin
  User.anonymous # made on first use, which must not count as a change
  [GroupAnonymous, GroupNonMember].each(&:load_instance)

  users = PEOPLE.map { |name| add_user(name) }
  projects = TOPICS.keys.map { |name| add_project(name, users) }
  120.times do |number|
    issue = add_issue(number, projects[number % 3], users)
    DICE.rand(4).times { log_time(issue, pick(users)) }
  end
end
