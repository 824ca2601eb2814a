<?php
// A must-use plugin: neither the server nor its pages call out, and no notice says that they could not.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'Outbound calls are off.'));
add_filter('pre_wp_mail', '__return_true');
foreach (['core', 'plugins', 'themes'] as $part) {
    remove_action('admin_init', "_maybe_update_$part");
    add_filter("pre_site_transient_update_$part", fn() => (object) [
        'last_checked' => time(),
        'version_checked' => $GLOBALS['wp_version'],
        'updates' => [],
        'response' => [],
        'translations' => [],
    ]);
}
add_filter('should_load_remote_block_patterns', '__return_false');
add_filter('admin_email_check_interval', '__return_zero');
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
add_action('wp_dashboard_setup', fn() => remove_meta_box('dashboard_primary', 'dashboard', 'side'));
remove_action('enqueue_block_editor_assets', 'wp_enqueue_editor_block_directory_assets');
