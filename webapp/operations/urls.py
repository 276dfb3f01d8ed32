from django.urls import path

from webapp.operations import sharing_views, status_views, trail_views, views

urlpatterns = [
    path("studies/<int:study_id>/bin/purge", views.PurgeView.as_view()),
    path("centers/<int:center_id>/studies", sharing_views.SharingsView.as_view()),
    path("centers/<int:center_id>/studies/<int:study_id>/consent", sharing_views.ConsentView.as_view()),
    path("centers/<int:center_id>/studies/<int:study_id>/slides", sharing_views.SharedSlidesView.as_view()),
    path("audit", trail_views.TrailView.as_view()),
    path("audit.csv", trail_views.TrailFileView.as_view()),
    path("status", status_views.StatusView.as_view()),
    path("metrics", status_views.MetricsView.as_view()),
]
