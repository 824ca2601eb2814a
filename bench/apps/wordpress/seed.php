<?php
// Run in the instance's folder: first `seed.php install PASSWORD`, then `seed.php fill`.
$_SERVER['HTTP_HOST'] = '127.0.0.1';
define('WP_INSTALLING', $argv[1] === 'install');
require 'www/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

if (WP_INSTALLING) {
    wp_install('Larkspur Journal', 'admin', 'admin@larkspur.test', false, '', $argv[2]);
    exit;
}

const TEAS = [
    'green tea', 'oolong', 'cold brew', 'chai', 'matcha', 'rooibos', 'Earl Grey', 'white tea', 'pu-erh', 'herbal blends',
];
const TITLES = [
    'News' => 'New in stock: %s',
    'Guides' => 'How to store %s',
    'Recipes' => 'Baking with %s',
    'Events' => 'Tasting evening: %s',
];
const COMMENTS = [
    ['Maya Singh', 'Does this keep for longer in a tin than in the pouch?', 0],
    ['CheapPills24', 'Buy cheap pills online, no prescription, best price!!!', 0],
    ['Owen Hart', 'Tried this at the weekend and it worked very well.', 0],
    ['CryptoKing', 'Double your bitcoin in 24 hours, message me now', 0],
    ['Ines Duarte', 'Is the tasting evening wheelchair accessible?', 0],
    ['SEO Master', 'We get your site to rank #1, cheap backlinks here', 0],
    ['Karl Berg', 'The steeping time seems long to me, but the result was good.', 0],
    ['Nora Quinn', 'Could you ship this to Ireland?', 0],
    ['Ben Adler', 'Lovely post, thank you.', 1],
    ['Yuki Mori', 'My favourite so far.', 1],
    ['Sam Reed', 'Ordered two tins.', 1],
];

function paragraph($text)
{
    return "<!-- wp:paragraph -->\n<p>$text</p>\n<!-- /wp:paragraph -->";
}

mt_srand(7);
$options = [
    'show_avatars' => 0,
    'ping_sites' => '',
    'default_pingback_flag' => 0,
    'permalink_structure' => '',
    'comment_moderation' => 1,
];
foreach ($options as $name => $value) {
    update_option($name, $value);
}
// WordPress stores these on some page's first view, which must not count as a change.
retrieve_widgets();
wp_get_custom_css_post();
foreach (['categories', 'rss', 'text'] as $widget) {
    update_option("widget_$widget", ['_multiwidget' => 1]);
}

$authors = [1];
foreach (['Priya Raman' => 'editor', 'Tomas Novak' => 'author', 'Grace Okafor' => 'author'] as $name => $role) {
    $login = strtolower(strtok($name, ' '));
    $authors[] = wp_insert_user([
        'user_login' => $login,
        'user_pass' => wp_generate_password(),
        'display_name' => $name,
        'user_email' => "$login@larkspur.test",
        'role' => $role,
    ]);
}

$posts = [];
foreach (TEAS as $tea) {
    foreach (TITLES as $category => $pattern) {
        $number = count($posts) + 1;
        $title = sprintf($pattern, $tea);
        $posts[] = wp_insert_post([
            'post_title' => $title,
            'post_status' => $number % 9 ? 'publish' : 'draft',
            'post_author' => $authors[mt_rand(0, 3)],
            'post_category' => [wp_create_category($category)],
            'tags_input' => [$tea],
            'post_date' => date('Y-m-d 09:00:00', strtotime('2025-01-06') + $number * 4 * DAY_IN_SECONDS),
            'post_content' => paragraph(sprintf('%s. Our buyers tried %d lots of %s this season.', $title, mt_rand(4, 30), $tea))
                . "\n\n"
                . paragraph(sprintf(
                    'Steep for <strong>%d minutes</strong> at %d degrees. A 100 g tin costs £%d.50.',
                    mt_rand(2, 6), 5 * mt_rand(14, 20), mt_rand(5, 18)
                )),
        ]);
    }
}

foreach (COMMENTS as $index => [$author, $text, $approved]) {
    wp_insert_comment([
        'comment_post_ID' => $posts[$index * 3],
        'comment_author' => $author,
        'comment_author_email' => sanitize_title($author) . '@mail.test',
        'comment_content' => $text,
        'comment_approved' => $approved,
        'comment_date' => sprintf('2025-07-%d 10:00:00', 10 + $index),
    ]);
}
