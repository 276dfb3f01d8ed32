from django.urls import path

from ml.detectors.screening import EPITHELIUM_FILE, FILTER_FILE
from webapp.screening import file_views, promotion_views, views

urlpatterns = [
    path("studies/<int:study_id>/models/promotions", promotion_views.PromotionsView.as_view()),
    path("studies/<int:study_id>/models/rollback", promotion_views.RollbackView.as_view()),
    path("studies/<int:study_id>/models/arrivals", views.ArrivalsView.as_view()),
    path("studies/<int:study_id>/slides/<int:slide_id>/screening", views.ScreenNowView.as_view()),
    path("results/<int:result_id>/sign-off", views.SignOffView.as_view()),
    path("results/<int:result_id>/heatmap.tiff", file_views.HeatmapFileView.as_view()),
    path("results/<int:result_id>/epithelium.png", file_views.LayerView.as_view(file=EPITHELIUM_FILE)),
    path("models/<int:model_id>/promotion", promotion_views.PromoteView.as_view()),
    path("models/<int:model_id>/discarded", promotion_views.DiscardView.as_view()),
    path("results/<int:result_id>/drafts", views.DraftsView.as_view()),
    path("results/<int:result_id>/filter.png", file_views.LayerView.as_view(file=FILTER_FILE)),
    path("models/<int:model_id>/screenings", views.ScreeningsView.as_view()),
    path("studies/<int:study_id>/slides/<int:slide_id>/results", views.ResultsView.as_view()),
    path("results/<int:result_id>/findings", views.FindingsView.as_view()),
    path("results/<int:result_id>/findings.geojson", file_views.FindingsFileView.as_view()),
    path("results/<int:result_id>/heatmap.png", file_views.LayerView.as_view()),
]
