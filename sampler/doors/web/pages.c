/* The web app's files. */
#include "sampler/doors/web/pages.h"
#include "cartography/base/asset.h"

#define CSS "text/css; charset=utf-8"
#define JS "text/javascript; charset=utf-8"

ASSET(web_index, "sampler/doors/web/index.html");
ASSET(web_icon, "sampler/doors/web/icon.svg");
ASSET(web_annotate_classes, "sampler/doors/web/annotate/classes.js");
ASSET(web_annotate_desk, "sampler/doors/web/annotate/desk.js");
ASSET(web_annotate_guidelines, "sampler/doors/web/annotate/guidelines.js");
ASSET(web_annotate_reading, "sampler/doors/web/annotate/reading.js");
ASSET(web_annotate_score, "sampler/doors/web/annotate/score.js");
ASSET(web_annotate_supply, "sampler/doors/web/annotate/supply.js");
ASSET(web_annotate_tuple, "sampler/doors/web/annotate/tuple.js");
ASSET(web_app, "sampler/doors/web/app.js");
ASSET(web_kit_api, "sampler/doors/web/kit/api.js");
ASSET(web_kit_dom, "sampler/doors/web/kit/dom.js");
ASSET(web_kit_finder, "sampler/doors/web/kit/finder.js");
ASSET(web_kit_format, "sampler/doors/web/kit/format.js");
ASSET(web_kit_markdown, "sampler/doors/web/kit/markdown.js");
ASSET(web_kit_routes, "sampler/doors/web/kit/routes.js");
ASSET(web_kit_session, "sampler/doors/web/kit/session.js");
ASSET(web_kit_widgets, "sampler/doors/web/kit/widgets.js");
ASSET(web_owner_agreement, "sampler/doors/web/owner/agreement.js");
ASSET(web_owner_barren, "sampler/doors/web/owner/barren.js");
ASSET(web_owner_changes, "sampler/doors/web/owner/changes.js");
ASSET(web_owner_classes, "sampler/doors/web/owner/classes.js");
ASSET(web_owner_data, "sampler/doors/web/owner/data.js");
ASSET(web_owner_fix, "sampler/doors/web/owner/fix.js");
ASSET(web_owner_goal, "sampler/doors/web/owner/goal.js");
ASSET(web_owner_item, "sampler/doors/web/owner/item.js");
ASSET(web_owner_items, "sampler/doors/web/owner/items.js");
ASSET(web_owner_map, "sampler/doors/web/owner/map.js");
ASSET(web_owner_overview, "sampler/doors/web/owner/overview.js");
ASSET(web_owner_people, "sampler/doors/web/owner/people.js");
ASSET(web_owner_projects, "sampler/doors/web/owner/projects.js");
ASSET(web_owner_review, "sampler/doors/web/owner/review.js");
ASSET(web_owner_scatter, "sampler/doors/web/owner/scatter.js");
ASSET(web_owner_scores, "sampler/doors/web/owner/scores.js");
ASSET(web_owner_selection, "sampler/doors/web/owner/selection.js");
ASSET(web_owner_settings, "sampler/doors/web/owner/settings.js");
ASSET(web_owner_standing, "sampler/doors/web/owner/standing.js");
ASSET(web_owner_upload, "sampler/doors/web/owner/upload.js");
ASSET(web_style_annotate, "sampler/doors/web/style/annotate.css");
ASSET(web_style_base, "sampler/doors/web/style/base.css");
ASSET(web_style_owner, "sampler/doors/web/style/owner.css");

const http_page_t web_pages[] = {
    {"/", "text/html; charset=utf-8", web_index},
    {"/icon.svg", "image/svg+xml", web_icon},
    {"/annotate/classes.js", JS, web_annotate_classes},
    {"/annotate/desk.js", JS, web_annotate_desk},
    {"/annotate/guidelines.js", JS, web_annotate_guidelines},
    {"/annotate/reading.js", JS, web_annotate_reading},
    {"/annotate/score.js", JS, web_annotate_score},
    {"/annotate/supply.js", JS, web_annotate_supply},
    {"/annotate/tuple.js", JS, web_annotate_tuple},
    {"/app.js", JS, web_app},
    {"/kit/api.js", JS, web_kit_api},
    {"/kit/dom.js", JS, web_kit_dom},
    {"/kit/finder.js", JS, web_kit_finder},
    {"/kit/format.js", JS, web_kit_format},
    {"/kit/markdown.js", JS, web_kit_markdown},
    {"/kit/routes.js", JS, web_kit_routes},
    {"/kit/session.js", JS, web_kit_session},
    {"/kit/widgets.js", JS, web_kit_widgets},
    {"/owner/agreement.js", JS, web_owner_agreement},
    {"/owner/barren.js", JS, web_owner_barren},
    {"/owner/changes.js", JS, web_owner_changes},
    {"/owner/classes.js", JS, web_owner_classes},
    {"/owner/data.js", JS, web_owner_data},
    {"/owner/fix.js", JS, web_owner_fix},
    {"/owner/goal.js", JS, web_owner_goal},
    {"/owner/item.js", JS, web_owner_item},
    {"/owner/items.js", JS, web_owner_items},
    {"/owner/map.js", JS, web_owner_map},
    {"/owner/overview.js", JS, web_owner_overview},
    {"/owner/people.js", JS, web_owner_people},
    {"/owner/projects.js", JS, web_owner_projects},
    {"/owner/review.js", JS, web_owner_review},
    {"/owner/scatter.js", JS, web_owner_scatter},
    {"/owner/scores.js", JS, web_owner_scores},
    {"/owner/selection.js", JS, web_owner_selection},
    {"/owner/settings.js", JS, web_owner_settings},
    {"/owner/standing.js", JS, web_owner_standing},
    {"/owner/upload.js", JS, web_owner_upload},
    {"/style/annotate.css", CSS, web_style_annotate},
    {"/style/base.css", CSS, web_style_base},
    {"/style/owner.css", CSS, web_style_owner},
    {0},
};
