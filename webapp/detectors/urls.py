from django.urls import path

from webapp.detectors import views

urlpatterns = [
    path("studies/<int:study_id>/models", views.ModelsView.as_view()),
    path("studies/<int:study_id>/models/readiness", views.ReadinessView.as_view()),
    path("studies/<int:study_id>/models/report.csv", views.ReportView.as_view()),
    path("studies/<int:study_id>/models/import", views.ModelImportView.as_view()),
    path("studies/<int:study_id>/models/cross-validations", views.CrossValidationsView.as_view()),
    path("models/<int:model_id>/calibrations", views.CalibrationsView.as_view()),
    path("models/<int:model_id>/surveys", views.SurveysView.as_view()),
    path("models/<int:model_id>/evaluations", views.EvaluationsView.as_view()),
    path("models/<int:model_id>/slides", views.TrainingSlidesView.as_view()),
    path("models/<int:model_id>/file", views.ModelFileView.as_view()),
    path("evaluations/<int:evaluation_id>/errors", views.ErrorsView.as_view()),
]
