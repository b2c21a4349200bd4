# frozen_string_literal: true

require_relative "../exit_report"
