<?php
// Run in the instance's folder. Prints the site's content as JSON, less what merely using the site changes.
$database = new mysqli('localhost', 'root', '', 'wp', 0, getcwd() . '/db.sock');
$database->set_charset('utf8mb4');

function terms($taxonomy)
{
    return "(select group_concat(name order by name separator ', ') from wp_term_relationships
        join wp_term_taxonomy using (term_taxonomy_id) join wp_terms using (term_id)
        where object_id = wp_posts.ID and taxonomy = '$taxonomy')";
}

$queries = [
    'posts' => "select ID id, post_type type, post_title title, post_content content, post_excerpt excerpt,
            post_status status, post_name slug, post_date date, post_password password, post_parent parent,
            comment_status, ping_status, " . terms('category') . ' categories, ' . terms('post_tag') . " tags,
            (select display_name from wp_users where ID = post_author) author,
            (select group_concat(meta_key, '=', meta_value order by meta_key) from wp_postmeta
                where post_id = wp_posts.ID and meta_key not regexp '^_(edit_|wp_old_|pingme|encloseme)') meta
        from wp_posts where post_status != 'auto-draft' and post_type not in ('revision', 'wp_global_styles')",
    'comments' => 'select comment_ID id, comment_post_ID post, comment_parent parent, comment_author author,
        comment_author_email email, comment_content content, comment_approved approved from wp_comments',
    'terms' => "select term_id id, taxonomy, name, slug, description, parent
        from wp_terms join wp_term_taxonomy using (term_id) where taxonomy != 'wp_theme'",
    'users' => 'select ID id, user_login, user_pass, user_email, user_url, display_name from wp_users',
    'profiles' => "select concat(user_id, ' ', meta_key) id, meta_value value from wp_usermeta
        where meta_key in ('wp_capabilities', 'first_name', 'last_name', 'nickname', 'description', 'locale')",
    'options' => "select option_name id, option_value value from wp_options where option_name not regexp
        '^_|^(cron|can_compress_scripts|recently_activated|finished_updating_comment_type|category_children)$|_(key|salt)$'",
];

$records = [];
foreach ($queries as $table => $query) {
    foreach ($database->query($query) as $row) {
        $records["$table/{$row['id']}"] = ['table' => $table] + $row;
    }
}
echo json_encode($records);
