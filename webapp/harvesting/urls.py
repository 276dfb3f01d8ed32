from django.urls import path

from webapp.harvesting import views

urlpatterns = [
    path("models/<int:model_id>/harvests", views.HarvestsView.as_view()),
    path("models/<int:model_id>/fine-tunings", views.FineTuningsView.as_view()),
    path("studies/<int:study_id>/candidates", views.CandidatesView.as_view()),
    path("studies/<int:study_id>/candidates/counts", views.CountsView.as_view()),
    path("studies/<int:study_id>/candidates/accept", views.AcceptView.as_view()),
    path("studies/<int:study_id>/candidates/<int:candidate_id>/judgement", views.JudgementView.as_view()),
    path("findings/<int:finding_id>/verdict", views.VerdictView.as_view()),
]
