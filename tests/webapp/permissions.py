"""Who may use each endpoint. `*` stands for any id. The access tests fail for an endpoint that is not listed."""

MEMBERS = {"annotator", "reviewer", "admin", "visitor", "site admin"}
REVIEWERS = MEMBERS - {"annotator"}
ADMINS = {"admin", "site admin"}
SIGNED_IN = MEMBERS | {"outsider", "center admin"}
STUDY, SLIDE = "studies/*", "studies/*/slides/*"

RULES = [
    (
        SIGNED_IN | {"anonymous"},
        "get,post,delete session; post welcome; post welcome/check; post password-reset",
    ),
    (
        SIGNED_IN,
        """get,post session/code; get studies; get schema; get protocols; get,post notifications; put account/password;
        post account/provider; post account/second-factor/remove; get,post account/tokens""",
    ),
    (
        MEMBERS,
        f"""get slides/*/image.dzi; get slides/*/image_files/*/*_*.jpeg; get slides/*/region.jpeg;
        get slides/*/thumbnail.jpeg; get {STUDY}/slides; get {SLIDE}; get,post {SLIDE}/annotations;
        get {SLIDE}/annotations/*/history; post {SLIDE}/comments; get {SLIDE}/export; post {SLIDE}/pyramid;
        get {SLIDE}/readings; get {SLIDE}/results; post {SLIDE}/screening; post {SLIDE}/submit; get {STUDY}/examples;
        get,post,delete {STUDY}/uploads; get {STUDY}/imports; post {STUDY}/imports/preview; post {STUDY}/outline-files;
        post {STUDY}/outline-files/preview; get {STUDY}/worklist; get {STUDY}/worklist/counts;
        get {STUDY}/worklist/results.csv; get {STUDY}/worklist/results.zip; post results/*/drafts;
        get results/*/epithelium.png; get results/*/filter.png; get results/*/findings; get results/*/findings.geojson;
        get results/*/heatmap.png; get results/*/heatmap.tiff; post,delete results/*/sign-off;
        put findings/*/verdict""",
    ),
    (
        MEMBERS - {"visitor"},
        f"post {STUDY}/bin; post {STUDY}/bin/restore; post {STUDY}/slides/changes; post {STUDY}/imports",
    ),
    (
        MEMBERS - {"visitor", "site admin"},
        "get slides/*/identity; get slides/*/identity/*.jpeg; get slides/*/original; put slides/*/path",
    ),
    (
        REVIEWERS,
        f"""post {SLIDE}/decisions; post {SLIDE}/annotations/*/example; post {SLIDE}/majority; post {SLIDE}/send-back;
        put {SLIDE}/threads/*; get {STUDY}/dashboard; get {STUDY}/candidates; get {STUDY}/candidates/counts;
        post {STUDY}/candidates/accept; put {STUDY}/candidates/*/judgement""",
    ),
    (
        ADMINS,
        f"""post {STUDY}/assignments; post {STUDY}/assignments/remove; post {STUDY}/bin/purge; get {STUDY}/export;
        get {STUDY}/centers/*/onboarding; post {STUDY}/centers/*/test-patients; post {STUDY}/folders; get {STUDY}/jobs;
        get,post {STUDY}/members; put {STUDY}/protocol; put {STUDY}/review-rules; get,post {STUDY}/models;
        put {STUDY}/models/arrivals; get,post {STUDY}/models/cross-validations; post {STUDY}/models/import;
        get {STUDY}/models/promotions; post {STUDY}/models/readiness; get {STUDY}/models/report.csv;
        post {STUDY}/models/rollback; post {STUDY}/models/screenings; post models/*/calibrations;
        put models/*/discarded;
        post models/*/evaluations; get models/*/file; post models/*/fine-tunings; post models/*/harvests;
        get,post models/*/promotion; post models/*/screenings; get models/*/slides; post models/*/surveys;
        get evaluations/*/errors; post surveys/*/assignments; get jobs/*; get jobs/*/log; post jobs/*/cancel;
        post jobs/*/pause; post jobs/*/resume; post jobs/*/retry""",
    ),
    # These are the admin's own, or their center's.
    ({"admin"}, "get imports/*/files; head,patch,delete uploads/*; delete account/tokens/*"),
    (
        {"center admin", "site admin"},
        """put centers/*; get centers/*/studies; put centers/*/studies/*/consent; get,post centers/*/studies/*/slides;
        patch people/*; post people/*/link; delete people/*/second-factor; delete people/*/tokens; post people;
        get audit; get audit.csv""",
    ),
    ({"center admin", "site admin", "outsider"}, "get centers; get people"),  # each of their own center
    ({"site admin"}, f"post centers; post studies; post {STUDY}/centers; get status; get metrics"),
]
ALLOWED = {
    (method, entry.split()[1]): who
    for who, entries in RULES
    for entry in entries.split(";")
    for method in entry.split()[0].split(",")
}
