# frozen_string_literal: true

class PayloadsTest < Minitest::Test
  Payloads = Rubylab::Payloads

  def test_micro_inputs_have_their_published_sizes
    sizes = Payloads::MICRO.keys.map { |name| JSON.generate(Payloads.data(name)).bytesize }

    assert_equal [121, 65, 5_003_001, 5_001_001], sizes
  end

  # The sizes are those of twitter.json, citm_catalog.json and canada.json when compact.
  def test_documents_are_seeded_and_near_the_standard_sizes
    { "tweets" => 466_906, "catalogue" => 500_298, "floats" => 2_090_234 }.each do |name, size|
      text = Payloads.text(name, seed: 3)

      assert_in_epsilon size, text.bytesize, 0.1
      assert_equal Payloads.data(name, seed: 3), JSON.parse(text)
      refute_equal text, Payloads.text(name, seed: 4)
    end
  end

  # twitter.json has 95,406 bytes beyond ASCII, and citm_catalog.json 348.
  def test_documents_have_the_standard_mix
    { "tweets" => 95_406, "catalogue" => 348 }.each do |name, bytes|
      assert_in_epsilon bytes, Payloads.text(name).bytes.count { _1 > 127 }, 0.25
    end
  end

  def test_a_folder_gives_its_files_however_they_were_saved
    Dir.mktmpdir do |folder|
      File.binwrite("#{folder}/a.json", "\uFEFF[\"é\"]".encode("UTF-16LE"))
      File.write("#{folder}/twitter.json", "\uFEFF[1]\r\n")

      assert_equal([[1], ["é"]], Payloads.documents(folder).map { Payloads.data(_1) })
    end
    assert_match(/neither a file nor one of tweets/, assert_raises(Errno::ENOENT) { Payloads.data("tweeds") }.message)
  end
end
