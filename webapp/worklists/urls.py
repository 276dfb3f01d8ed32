from django.urls import path

from webapp.worklists import onboarding_views, screened_views, views

urlpatterns = [
    path("studies/<int:study_id>/centers/<int:center_id>/onboarding", onboarding_views.OnboardingView.as_view()),
    path("studies/<int:study_id>/centers/<int:center_id>/test-patients", onboarding_views.TestPatientsView.as_view()),
    path("surveys/<int:survey_id>/assignments", onboarding_views.SuggestionsView.as_view()),
    path("studies/<int:study_id>/models/screenings", screened_views.ActiveScreeningsView.as_view()),
    path("studies/<int:study_id>/worklist", screened_views.WorklistView.as_view()),
    path("studies/<int:study_id>/worklist/counts", screened_views.WorklistCountsView.as_view()),
    path("studies/<int:study_id>/worklist/results.csv", screened_views.ResultsTableView.as_view()),
    path("studies/<int:study_id>/worklist/results.zip", screened_views.ResultsArchiveView.as_view()),
    path("studies/<int:study_id>/dashboard", views.DashboardView.as_view()),
    path("studies/<int:study_id>/slides", views.SlideListView.as_view()),
    path("studies/<int:study_id>/slides/<int:slide_id>", views.SlideView.as_view()),
]
