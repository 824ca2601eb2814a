"""Changes that no task asks for, made in each app's own database."""

from sira.bench.apps.database import connect

STRAYS = {
    "redmine": [
        "update issues set done_ratio = 90 where id = 2",
        "delete from time_entries where id = 1",
        "insert into journals (journalized_id, journalized_type, notes, created_on) values (1, 'Issue', 'Hi', 0)",
        "insert into watchers (watchable_type, watchable_id, user_id) values ('Issue', 1, 1)",
        "update users set admin = 1 where login = 'priya'",
        "update settings set value = 'Ours' where name = 'app_title'",
    ],
    "wordpress": [
        "update wp_posts set post_status = 'trash' where ID = 1",
        "insert into wp_postmeta (post_id, meta_key, meta_value) values (5, 'colour', 'red')",
        "delete from wp_term_relationships where object_id = 5",
        "update wp_comments set comment_approved = 0 where comment_author = 'Sam Reed'",
        "update wp_terms set name = 'Gossip' where name = 'News'",
        "update wp_options set option_value = 'Ours' where option_name = 'blogname'",
    ],
    "gitea": [
        "update issue set name = 'Renamed' where id = 10",
        "delete from issue_label where issue_id = 10",
        "insert into comment (type, issue_id, poster_id, content) values (0, 1, 1, 'Hi')",
        "insert into star (uid, repo_id) values (1, 1)",
        "update repository set is_private = 1 where id = 2",
    ],
    "mlflow": [
        "update experiments set name = 'ours' where name = 'Default'",
        "update runs set lifecycle_stage = 'deleted' where name = 'icy-cod-287'",
        "insert into tags (key, value, run_uuid) select 'seen', 'yes', min(run_uuid) from runs",
    ],
    "streamlit": [
        "update flags set value = 1",
        "insert into restock values (null, 'Tents', 'All', 10, 0, '')",
    ],
}


def change(app, statement):
    if app.name == "wordpress":
        app.sql(f"use wp; {statement}")
    else:
        with connect(app.database) as database:
            database.execute(statement)
